package soak_test

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"terraform-provider-metastore/internal/test/laketest"
)

type object = map[string]any

// deltaLog follows and writes a Delta log on disk, without the provider's code. It reads each commit once.
type deltaLog struct {
	folder string

	mutex              sync.Mutex
	commits, files     int
	protocol, metadata object
}

func openDeltaLog(location string) *deltaLog {
	return &deltaLog{folder: strings.TrimPrefix(location, "file:")}
}

// catchUp needs the mutex.
func (d *deltaLog) catchUp() error {
	for ; ; d.commits++ {
		content, err := os.ReadFile(laketest.DeltaCommit(d.folder, d.commits))
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		for line := range strings.Lines(string(content)) {
			var action struct{ Protocol, MetaData, Add object }
			switch err := json.Unmarshal([]byte(line), &action); {
			case err != nil:
				return err
			case action.Protocol != nil:
				d.protocol = action.Protocol
			case action.MetaData != nil:
				d.metadata = action.MetaData
			case action.Add != nil:
				d.files++
			}
		}
	}
}

func (d *deltaLog) configuration() map[string]string {
	properties := map[string]string{}
	for key, value := range d.metadata["configuration"].(object) {
		properties[key] = value.(string)
	}
	return properties
}

func (d *deltaLog) properties() (map[string]string, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	err := d.catchUp()
	return d.configuration(), err
}

func (d *deltaLog) appendFile() error {
	return d.commit(func() []object {
		return []object{{"add": object{"path": rand.Text() + ".parquet", "partitionValues": object{}, "size": 1, "modificationTime": 1, "dataChange": true}}}
	})
}

// setProperty repeats the protocol, so that no reader has to go back to the first commit of a log without checkpoints.
func (d *deltaLog) setProperty(key, value string) error {
	return d.commit(func() []object {
		metadata, properties := maps.Clone(d.metadata), d.configuration()
		properties[key], metadata["configuration"] = value, properties
		return []object{{"protocol": d.protocol}, {"metaData": metadata}}
	})
}

// commit builds its actions again after each commit that came first.
func (d *deltaLog) commit(actions func() []object) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	draft := filepath.Join(d.folder, ".draft")
	for {
		var content strings.Builder
		err := d.catchUp()
		for _, action := range actions() {
			err = errors.Join(err, json.NewEncoder(&content).Encode(action))
		}
		if err = errors.Join(err, os.WriteFile(draft, []byte(content.String()), 0o600)); err != nil {
			return err
		}
		err = errors.Join(os.Link(draft, laketest.DeltaCommit(d.folder, d.commits)), os.Remove(draft))
		if !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
}
