package rangermask

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"terraform-provider-metastore/internal/access"
	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/mask"
)

// Guard runs a write of the catalog. Before it, each column gets the mask that it will need, and engines the time to fetch
// that. After it, the masks that are no longer needed are lifted. If a mask cannot be stored, nothing is written.
//
// A write of several parts passes through states that are neither the old nor the new one, and calls step before each part.
// step is nil where no policy is concerned.
func (k *Keeper) Guard(ctx context.Context, change mask.Write, write func(step mask.Step) error) error {
	known, doubt := k.load(ctx)
	k.mutex.RLock()
	if err := checkWithoutPolicies(ctx, known, doubt, change); err != nil {
		k.mutex.RUnlock()
		return err
	}
	if doubt != nil || len(known.policies("")) == 0 {
		defer k.mutex.RUnlock()
		return write(nil)
	}
	k.mutex.RUnlock()

	k.mutex.Lock()
	isConcerned, deliveries, err := known.cover(ctx, change)
	writesBefore := k.writes
	k.mutex.Unlock()
	if err == nil && !isConcerned {
		return write(nil)
	}
	// This wait is without the lock, so that many writes share it.
	if err = awaitAll(ctx, deliveries, err); err != nil {
		return err
	}
	k.mutex.Lock()
	defer k.mutex.Unlock()
	var stepping sync.Mutex
	step := func(part mask.Write) error {
		stepping.Lock()
		defer stepping.Unlock()
		_, deliveries, err := known.cover(ctx, part)
		return awaitAll(ctx, deliveries, err)
	}
	if k.writes != writesBefore {
		if err := step(change); err != nil {
			return err
		}
	}
	k.writes++
	// A write that fails may have been made in part, or may still arrive, so every mask stays.
	if err := write(step); err != nil {
		return err
	}
	if err := known.settle(ctx, change); err != nil {
		finding.Notify(ctx, finding.Finding{Code: finding.CodeMaskLeft, Object: noteObject, Message: fmt.Sprintf(
			"The change is made, but its masks were not checked afterwards: %v. The next plan of the mask policy shows what is left to do.", err)})
	}
	return nil
}

func awaitAll(ctx context.Context, deliveries []delivery, err error) error {
	for _, d := range deliveries {
		if err == nil {
			err = d.await(ctx)
		}
	}
	if err != nil {
		return fmt.Errorf("nothing was written, since the masks come first: %w", err)
	}
	return nil
}

// checkWithoutPolicies refuses a write that brings a tagged column where some mask policy cannot be read. Any other
// write goes on, so that an outage of Ranger stops no work that it has no part in.
func checkWithoutPolicies(ctx context.Context, known *site, doubt error, change mask.Write) error {
	if doubt == nil {
		doubt = errors.Join(slices.Collect(maps.Values(known.damaged))...)
	}
	if doubt == nil && len(known.hidden) == 0 {
		return nil
	}
	arriving, err := newlyTagged(ctx, change)
	switch {
	case err != nil || len(arriving) == 0:
		return err
	case doubt != nil:
		return fmt.Errorf("nothing was written, since Ranger must first say whether these get a mask: %s (%w)", catalog.SomeNames(arriving), doubt)
	}
	finding.Notify(ctx, finding.Finding{Code: finding.CodeMaskLeft, Object: noteObject, Message: fmt.Sprintf(
		"Ranger shows this user only some policies of %s. A mask policy among the others does not mask these until it is applied: %s.",
		catalog.SomeNames(known.hidden), catalog.SomeNames(arriving))})
	return nil
}

func newlyTagged(ctx context.Context, change mask.Write) (columns []string, _ error) {
	planned, err := change.Planned(ctx)
	if err != nil || len(planned.Columns) == 0 {
		return nil, err
	}
	stored, err := change.Stored(ctx)
	for _, t := range planned.NewSince(stored) {
		columns = append(columns, t.Place.String())
	}
	return slices.Compact(columns), err
}

// Check returns the clash that Guard would refuse. If something cannot be read, it leaves the check to Guard.
func (k *Keeper) Check(ctx context.Context, change mask.Write) error {
	if policies, _ := k.Policies(ctx); len(policies) == 0 {
		return nil
	}
	k.mutex.Lock()
	defer k.mutex.Unlock()
	planned, _ := change.Planned(ctx)
	var refusal error
	_ = k.known.eachService(ctx, planned, func(_ *store, _ []mask.Policy, d difference) error {
		refusal = d.refusal()
		return refusal
	})
	return refusal
}

// cover stores masks that hold both before and after the write.
func (s *site) cover(ctx context.Context, change mask.Write) (isConcerned bool, deliveries []delivery, err error) {
	planned, err := change.Planned(ctx)
	if err != nil || len(planned.Objects) == 0 {
		return false, nil, err
	}
	stored, err := change.Stored(ctx)
	if err != nil {
		return true, nil, err
	}
	for _, p := range s.policies("") {
		if err := access.CheckShown(planned, p); err != nil {
			return true, nil, err
		}
	}
	err = s.eachService(ctx, planned.AlsoAsIn(stored), func(service *store, policies []mask.Policy, d difference) error {
		if err := d.refusal(); err != nil {
			return err
		}
		err := service.put(ctx, d.writes)
		deliveries = append(deliveries, service.deliveryOf(d.wanted, longestWait(policies)))
		return err
	})
	return true, deliveries, err
}

func longestWait(policies []mask.Policy) (longest time.Duration) {
	for _, p := range policies {
		longest = max(longest, p.PluginWait)
	}
	return longest
}

// settle gives the objects of a finished write just the masks that they need.
func (s *site) settle(ctx context.Context, change mask.Write) error {
	stored, err := change.Stored(ctx)
	if err != nil {
		return err
	}
	isSurveyed := stored.Knows()
	return s.eachService(ctx, stored, func(service *store, policies []mask.Policy, d difference) error {
		if err := d.refusal(); err != nil {
			return err
		}
		if err := service.put(ctx, d.writes); err != nil {
			return err
		}
		isElsewhere := func(p mask.Policy) bool { return s.definition(p.ID()).metastore.Address != s.metastore.Address }
		notSurelyOurs := namesOf(slices.DeleteFunc(slices.Clone(policies), func(p mask.Policy) bool { return !isElsewhere(p) }))
		return service.lift(ctx, slices.DeleteFunc(d.unwanted, func(e edit) bool {
			return !isSurveyed(e.at.Table) || IsOwnedBy(e.stored, notSurelyOurs) || !isOnlyOwnedBy(e.stored, namesOf(policies))
		}))
	})
}

// eachService compares the masks of each service that has policies with those that the survey's columns need.
func (s *site) eachService(ctx context.Context, survey mask.Survey, act func(*store, []mask.Policy, difference) error) error {
	for _, service := range s.services {
		policies := s.policies(service.Name)
		if len(policies) == 0 || len(survey.Objects) == 0 {
			continue
		}
		if err := service.read(ctx); err != nil {
			return err
		}
		if err := act(service, policies, service.compare(service.Masks(policies, survey.Columns), namesOf(policies))); err != nil {
			return err
		}
	}
	return nil
}
