package rangermask

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"terraform-provider-metastore/internal/access"
	"terraform-provider-metastore/internal/access/ranger"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/mask"
	"terraform-provider-metastore/internal/model/meta"
)

// Status is a stored mask policy, and how its masks differ from what it asks for.
type Status struct {
	mask.Policy
	// Missing are the columns whose mask is absent, edited or contested. Stale are those with a mask that they do not need.
	Missing, Stale []string
	// IsIntact is unset if the definition is damaged, or is of another metastore. Then no write of a table heeds it.
	IsIntact bool
}

// ErrNoService is for a service that Ranger lacks, or does not show.
var ErrNoService = fmt.Errorf("the service was %w", driver.ErrNotFound)

// locked runs work on a service, with the lock and with its policies read.
func (k *Keeper) locked(ctx context.Context, name string, work func(*site, *store) error) error {
	if _, err := k.Open(); err != nil {
		return err
	}
	known, err := k.load(ctx)
	if err != nil {
		return err
	}
	k.mutex.Lock()
	defer k.mutex.Unlock()
	k.writes++
	// This run may have created the service.
	if known.service(name) == nil {
		if err := known.readServices(ctx); err != nil {
			return err
		}
	}
	service := known.service(name)
	if service == nil {
		return fmt.Errorf("Ranger shows this user no service %q: %w", name, ErrNoService)
	}
	if slices.Contains(known.hidden, name) {
		return fmt.Errorf("a mask policy needs a user with Ranger's admin role. This one sees only some policies of %s, and could miss a clash", name)
	}
	if err := service.read(ctx); err != nil {
		return err
	}
	return work(known, service)
}

// Status fails with driver.ErrNotFound if there is no such policy.
func (k *Keeper) Status(ctx context.Context, serviceName, name string, lake mask.Lake) (status Status, err error) {
	err = k.locked(ctx, serviceName, func(known *site, service *store) error {
		stored := known.definition(serviceName + "/" + name)
		if stored == nil {
			return fmt.Errorf("the mask policy %q of %s was %w", name, serviceName, driver.ErrNotFound)
		}
		status.Policy = stored.Policy
		if known.damaged[stored.ID()] != nil || !stored.metastore.mayBe(known.metastore) {
			return nil
		}
		d, err := known.differenceOf(ctx, service, &stored.Policy, name, lake)
		missing := append(placesOf(d.writes), attrs.Convert(d.clashes, func(c clash) string { return c.at.Place.String() })...)
		status.Missing, status.Stale, status.IsIntact = access.Set(missing), access.Set(placesOf(d.unwanted)), true
		return err
	})
	return status, err
}

func placesOf(edits []edit) []string {
	return attrs.Convert(edits, func(e edit) string { return e.at.Place.String() })
}

// Preview lists the columns whose masks Apply would lift, or returns what it would refuse.
// prior is nil for a new policy.
func (k *Keeper) Preview(ctx context.Context, prior *mask.Policy, want mask.Policy, lake mask.Lake) (lifted []string, err error) {
	err = k.locked(ctx, want.Service, func(known *site, service *store) error {
		d, err := known.plan(ctx, service, prior, want, lake)
		lifted = access.Set(placesOf(d.unwanted))
		return err
	})
	return lifted, err
}

func (s *site) plan(ctx context.Context, service *store, prior *mask.Policy, want mask.Policy, lake mask.Lake) (difference, error) {
	former := want.Name
	if prior != nil && prior.Service == want.Service {
		former = prior.Name
	}
	holder := s.definition(want.ID())
	// A move to another service may have failed after it stored the policy there.
	isHalfMoved := holder != nil && prior != nil && prior.Service != want.Service && holder.metastore == s.metastore &&
		holder.Includes(want) && want.Includes(holder.Policy) && !want.Contradicts(holder.Policy)
	if holder != nil && (prior == nil || prior.ID() != want.ID()) && !isHalfMoved {
		return difference{}, fmt.Errorf("a mask policy named %q %w in %s. Import it, or give this one another name", want.Name, driver.ErrExists, want.Service)
	}
	for _, other := range s.policies(want.Service) {
		if other.Name != former && want.Contradicts(other) {
			return difference{}, finding.Finding{Code: finding.CodeMaskClash, Message: fmt.Sprintf(
				"The mask policy %q covers the tag %s in some of the same databases, with another mask or other exceptions. Give the two different "+
					"databases or values, or make them agree.", other.Name, other.Label())}
		}
	}
	if err := service.check(want); err != nil {
		return difference{}, err
	}
	d, err := s.differenceOf(ctx, service, &want, former, lake)
	if err != nil {
		return d, err
	}
	return d, d.refusal()
}

// differenceOf has the masks of one policy, as they are once want has taken the place of the policy named former. want is
// nil if that goes. A mask that another policy shares stays, as that one asks for it.
func (s *site) differenceOf(ctx context.Context, service *store, want *mask.Policy, former string, lake mask.Lake) (difference, error) {
	policies := slices.DeleteFunc(s.policies(service.Name), func(p mask.Policy) bool { return p.Name == former })
	own := []string{former}
	var databases []string
	if want != nil {
		policies, own, databases = append(policies, *want), append(own, want.Name), want.Databases
	}
	had := map[mask.Place]bool{}
	var masked []meta.Name
	for _, p := range service.policies {
		at, isExact := service.slotOf(p)
		if !isExact || !IsOwnedBy(p, own) {
			continue
		}
		if had[at.Place] = true; want == nil || !want.HasDatabase(at.Table.Database) {
			masked = append(masked, at.Table)
		}
	}
	var survey mask.Survey
	if len(policies) > 0 {
		var err error
		if survey, err = lake(ctx, databases, masked); err != nil {
			return difference{}, err
		}
	}
	if want != nil {
		if err := access.CheckSurvey(ctx, survey, *want); err != nil {
			return difference{}, err
		}
	}
	wanted := slices.DeleteFunc(service.Masks(policies, survey.Columns), func(p ranger.Policy) bool {
		at, _ := service.slotOf(p)
		return !had[at.Place] && !IsOwnedBy(p, own)
	})
	d := service.compare(wanted, slices.Concat(namesOf(policies), own))
	d.unwanted = slices.DeleteFunc(d.unwanted, func(e edit) bool {
		return !IsOwnedBy(e.stored, own) || survey.Hides(e.at.Table) && (want != nil || !isOnlyOwnedBy(e.stored, own))
	})
	return d, nil
}

func isOnlyOwnedBy(p ranger.Policy, names []string) bool {
	return len(access.Without(OwnersOf(p), names)) == 0
}

// Apply creates or changes a policy. It stores every new mask before it lifts an old one, also where the policy gets another
// name or service. It returns once engines have had the time to fetch them.
func (k *Keeper) Apply(ctx context.Context, prior *mask.Policy, want mask.Policy, lake mask.Lake) error {
	var pending delivery
	err := k.locked(ctx, want.Service, func(known *site, service *store) error {
		d, err := known.plan(ctx, service, prior, want, lake)
		if err != nil {
			return err
		}
		// If a create fails here, it has left no definition, and the next one takes its masks for its own.
		if err := service.put(ctx, d.writes); err != nil {
			return err
		}
		if err := known.define(ctx, service, prior, want); err != nil {
			return err
		}
		pending = service.deliveryOf(d.wanted, want.PluginWait)
		return service.lift(ctx, d.unwanted)
	})
	if err != nil {
		return err
	}
	err = pending.await(ctx)
	if prior == nil || prior.Service == want.Service {
		// The policy is stored, so an interrupt of the wait is no failure.
		return nil
	}
	if err != nil {
		return err
	}
	return k.Remove(ctx, *prior, lake)
}

// define writes over the prior definition, if that is in the same service.
func (s *site) define(ctx context.Context, service *store, prior *mask.Policy, want mask.Policy) (err error) {
	next := definition{Policy: want, metastore: s.metastore}
	current := s.definition(want.ID())
	if prior != nil && prior.Service == want.Service {
		current = s.definition(prior.ID())
	}
	if current == nil {
		if next.stored, err = s.client.CreatePolicy(ctx, next.encode(service.Type)); err == nil {
			s.definitions = append(s.definitions, next)
		}
		return err
	}
	if next.stored, err = s.client.RestorePolicy(ctx, current.stored, next.encode(service.Type)); err == nil {
		delete(s.damaged, current.ID())
		*current = next
	}
	return err
}

// Remove lifts a policy's masks, and deletes its definition last, so that it can be tried again.
func (k *Keeper) Remove(ctx context.Context, p mask.Policy, lake mask.Lake) error {
	err := k.locked(ctx, p.Service, func(known *site, service *store) error {
		d, err := known.differenceOf(ctx, service, nil, p.Name, lake)
		if err == nil {
			err = service.put(ctx, d.writes)
		}
		if err == nil {
			err = service.lift(ctx, d.unwanted)
		}
		if current := known.definition(p.ID()); err == nil && current != nil {
			err = known.client.DeletePolicy(ctx, current.stored.ID, current.stored.GUID)
		}
		if err == nil {
			known.definitions = slices.DeleteFunc(known.definitions, func(d definition) bool { return d.ID() == p.ID() })
			delete(known.damaged, p.ID())
		}
		return err
	})
	if errors.Is(err, ErrNoService) {
		return nil
	}
	return err
}
