package meta

import (
	"crypto/sha256"
	"encoding/hex"
)

// PrivateState is what a later edit must know about an object beyond its recorded fields. It is kept in Terraform's private
// state, so its JSON form is part of the state format. The zero value is valid.
type PrivateState struct {
	// Created is the object's creation time. Another one means another object under the same name.
	Created int64 `json:"created,omitempty"`
	// Adopted lists recorded fields that no apply has declared. An edit lets them go instead of clearing them.
	Adopted []FieldID `json:"adopted,omitempty"`
	// Seen has a fingerprint of each value on the server that the recorded fields do not spell out. It is nil when
	// nothing is known.
	Seen map[FieldID]string `json:"seen"`
}

// Observe notes what the server has now. actual is the whole object as fields, and recorded is what state holds.
func Observe[T any](memory PrivateState, created int64, actual, recorded Fields[T]) PrivateState {
	memory.Created, memory.Seen = created, map[FieldID]string{}
	inState := recorded.byID()
	for _, f := range actual {
		if f.Value != "" && f.Value != inState[f.ID].Value {
			memory.Seen[f.ID] = fingerprint(f.Value)
		}
	}
	return memory
}

// Undeclared lists the recorded fields that an edit could clear and that the configuration lacks.
func Undeclared[T any](recorded, declared Fields[T]) []FieldID {
	inConfiguration := declared.byID()
	var ids []FieldID
	for _, f := range recorded {
		if _, ok := inConfiguration[f.ID]; !ok && f.Clear != nil {
			ids = append(ids, f.ID)
		}
	}
	return ids
}

func (m PrivateState) saw(id FieldID, value string) bool {
	return m.Seen != nil && m.Seen[id] == fingerprint(value)
}

func fingerprint(value string) string {
	if value == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(composed(value)))
	return hex.EncodeToString(sum[:6])
}
