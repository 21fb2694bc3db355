package connection

import (
	"fmt"

	"terraform-provider-metastore/internal/backend/waggledance"
)

// WaggleDance says where the admin API of the Waggle Dance behind the URIs is.
type WaggleDance struct {
	URL, CAFile string
}

// WaggleDanceAdmin returns nil if resolved settings name no admin API. It uses no network.
func (s Settings) WaggleDanceAdmin() (*waggledance.Admin, error) {
	if s.WaggleDance.URL == "" {
		return nil, nil
	}
	trust, err := TLS{CAFile: s.WaggleDance.CAFile}.Config()
	if err != nil {
		return nil, fmt.Errorf("waggle_dance: %w", err)
	}
	return waggledance.NewAdmin(s.WaggleDance.URL, trust, s.Timeout)
}
