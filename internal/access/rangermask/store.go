package rangermask

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"terraform-provider-metastore/internal/access"
	"terraform-provider-metastore/internal/access/ranger"
	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/mask"
	"terraform-provider-metastore/internal/parallel"
)

const parallelWrites = 4

// store has the policies of one service, which it reads once and then keeps up with its own writes. Its methods need the
// keeper's lock, but for await.
type store struct {
	Service
	client *ranger.Client
	// policies is by ID, and nil until it is read.
	policies map[int64]ranger.Policy
	// written has the time at which this run last wrote each mask.
	written map[slot]time.Time

	mutex sync.Mutex
	// fetched is a time before which the plugins are known to have all that was written, or have been waited for.
	fetched time.Time
}

func (s *store) read(ctx context.Context) (err error) {
	if s.policies != nil {
		return nil
	}
	if s.Zones, err = s.client.Zones(ctx); err != nil {
		return fmt.Errorf("listing Ranger's security zones: %w", err)
	}
	listed, err := s.client.PoliciesInAllZones(ctx, s.Name, s.Zones)
	if err != nil {
		return fmt.Errorf("listing the policies of %s: %w", s.Name, err)
	}
	s.policies = map[int64]ranger.Policy{}
	for _, p := range listed {
		s.policies[p.ID] = p
	}
	return nil
}

// edit is one mask that is not as it should be. stored has no ID for one that is missing.
type edit struct {
	at           slot
	stored, want ranger.Policy
}

// difference is the way from the stored masks to the wanted ones.
type difference struct {
	wanted []slot
	writes []edit
	// unwanted are the owners' policies that no wanted mask accounts for, wherever they are.
	unwanted []edit
	clashes  []clash
}

// clash is someone else's mask on a column that needs one of ours.
type clash struct {
	at    slot
	rival string
	owner string
}

// compare takes for ours the policies that have the label of one of the owners.
func (s *store) compare(wanted []ranger.Policy, owners []string) (d difference) {
	ours, bySlot, byName := map[int64]bool{}, map[slot]ranger.Policy{}, map[[2]string]ranger.Policy{}
	var others rivals
	ids := slices.Sorted(maps.Keys(s.policies))
	for _, id := range ids {
		p := s.policies[id]
		_, isDefinition := DefinedBy(p)
		switch at, isExact := s.slotOf(p); {
		case isDefinition:
		case IsOwnedBy(p, owners):
			ours[id], byName[[2]string{p.Zone, p.Name}] = true, p
			if isExact && (p.Enabled || bySlot[at].ID == 0) {
				bySlot[at] = p
			}
		case p.Type == ranger.MaskPolicy:
			others.add(&p)
		}
	}
	for _, want := range wanted {
		at, _ := s.slotOf(want)
		d.wanted = append(d.wanted, at)
		for _, rival := range others.of(s.Service, at) {
			d.clashes = append(d.clashes, clash{at, rival.Name, OwnersOf(want)[0]})
		}
		stored, exists := bySlot[at]
		if !exists {
			stored = byName[[2]string{want.Zone, want.Name}]
		}
		delete(ours, stored.ID)
		// Others may label a policy for their own purposes.
		want.Labels = slices.Concat(want.Labels, access.Without(stored.Labels, labelsOf(owners)))
		if stored.ID == 0 || stored.IsLimited() || len(stored.Diff(want)) > 0 {
			d.writes = append(d.writes, edit{at, stored, want})
		}
	}
	for _, id := range ids {
		if at, _ := s.slotOf(s.policies[id]); ours[id] {
			d.unwanted = append(d.unwanted, edit{at: at, stored: s.policies[id]})
		}
	}
	return d
}

func labelsOf(owners []string) (labels []string) {
	for _, owner := range owners {
		labels = append(labels, ownerLabel+owner)
	}
	return labels
}

// refusal names the first clash, and counts the others.
func (d difference) refusal() error {
	if len(d.clashes) == 0 {
		return nil
	}
	first, more := d.clashes[0], ""
	if len(d.clashes) > 1 {
		var rest []string
		for _, c := range d.clashes[1:] {
			rest = append(rest, fmt.Sprintf("%q on %s", c.rival, c.at.Place))
		}
		more = " These clash too: " + catalog.SomeNames(rest) + "."
	}
	return finding.Finding{Code: finding.CodeMaskClash, Message: fmt.Sprintf(
		"The Ranger policy %q masks %s already, and only one of two masks would count. Take the column out of that policy. If it has no other, "+
			"give it the label %q instead, which hands it over without a gap.%s", first.rival, first.at.Place, ownerLabel+first.owner, more)}
}

// put stores the masks. The first goes alone, since Ranger fails when two requests create one label at once.
func (s *store) put(ctx context.Context, edits []edit) error {
	first := min(1, len(edits))
	for _, batch := range [][]edit{edits[:first], edits[first:]} {
		stored, err := parallel.Try(ctx, parallelWrites, batch, s.putOne)
		for _, e := range batch {
			s.written[e.at] = time.Now()
		}
		if err != nil {
			s.policies = nil
			return err
		}
		for _, p := range stored {
			s.policies[p.ID] = p
		}
	}
	return nil
}

func (s *store) putOne(ctx context.Context, e edit) (stored ranger.Policy, err error) {
	if e.stored.ID == 0 {
		stored, err = s.client.CreatePolicy(ctx, e.want)
	} else {
		stored, err = s.client.RestorePolicy(ctx, e.stored, e.want)
	}
	if err != nil {
		return stored, fmt.Errorf("storing the mask of %s in %s: %w", e.at.Place, s.Name, err)
	}
	return stored, nil
}

func (s *store) lift(ctx context.Context, edits []edit) error {
	err := parallel.Each(ctx, parallelWrites, edits, func(ctx context.Context, e edit) error {
		return s.client.DeletePolicy(ctx, e.stored.ID, e.stored.GUID)
	})
	if err != nil {
		s.policies = nil
		return fmt.Errorf("removing a mask from %s: %w", s.Name, err)
	}
	for _, e := range edits {
		delete(s.policies, e.stored.ID)
	}
	return nil
}

// check refuses a policy whose masks this service would store and not enforce.
func (s *store) check(p mask.Policy) error {
	isAny := slices.Contains(p.Catalogs, mask.AnyCatalog)
	hasZone := slices.ContainsFunc(s.Zones, func(zone ranger.Zone) bool { return len(zone.Services[s.Name].Resources) > 0 })
	switch {
	case s.Type == ranger.HiveType && !isAny:
		return finding.Errorf(finding.Remedy{}, "%s is a Hive service, which has no catalogs. Remove this attribute", s.Name).At("catalogs")
	case s.Type == ranger.TrinoType && isAny && hasZone:
		return finding.Errorf(finding.Remedy{}, "%s has security zones, and the zone of a mask depends on its catalog. Name the catalogs", s.Name).At("catalogs")
	case !ranger.HasColumns(s.Type):
		return finding.Errorf(finding.Remedy{}, "%s is of the type %s. A mask policy needs a service of the type hive or trino", s.Name, s.Type).At("service")
	}
	return nil
}
