package rangermask

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"terraform-provider-metastore/internal/access/ranger"
	"terraform-provider-metastore/internal/config/accessconfig"
	"terraform-provider-metastore/internal/model/mask"
)

// noteObject is what the warnings of this package are about.
const noteObject = "masks"

// Keeper keeps the masks of one metastore for one plan or apply. It is safe for concurrent use.
type Keeper struct {
	// Open may fail because no Ranger is configured. There are no policies then.
	Open     func() (*ranger.Client, error)
	Identify func(context.Context) (Metastore, error)

	// mutex is held for each write of a policy, and for each write of the catalog that a policy may concern. So no two of
	// them judge a catalog that the other is about to change. Any other write of the catalog holds it for reading.
	mutex sync.RWMutex
	// writes counts the holders of the mutex who may have changed the catalog or a policy.
	writes int
	// loading guards the first read, which happens without the mutex.
	loading sync.Mutex
	known   *site
	loadErr error
}

// site is what Ranger has of mask policies.
type site struct {
	client    *ranger.Client
	metastore Metastore
	// services has those of all types, so that one of a wrong type is not taken for a missing one.
	services []*store
	// definitions has those of every metastore. damaged has why some of them cannot be read, by the policy's ID.
	definitions []definition
	damaged     map[string]error
	// hidden names the services in which the user sees only some policies.
	hidden []string
}

// load returns a site without a client if no Ranger is configured. Its fields need the mutex.
func (k *Keeper) load(ctx context.Context) (*site, error) {
	k.loading.Lock()
	defer k.loading.Unlock()
	if k.known == nil && k.loadErr == nil {
		known, err := k.readSite(ctx)
		if err != nil && ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		k.known, k.loadErr = known, err
	}
	return k.known, k.loadErr
}

func (k *Keeper) readSite(ctx context.Context) (*site, error) {
	client, err := k.Open()
	if accessconfig.IsUnset(err, accessconfig.RangerURLVariable) {
		return &site{}, nil
	} else if err != nil {
		return nil, err
	}
	known := &site{client: client, damaged: map[string]error{}}
	if known.metastore, err = k.Identify(ctx); err != nil {
		return nil, err
	}
	return known, known.readServices(ctx)
}

// readServices adds the services that it does not have yet.
func (s *site) readServices(ctx context.Context) error {
	services, err := s.client.Services(ctx)
	if err != nil {
		return fmt.Errorf("listing Ranger's services: %w", err)
	}
	for _, service := range services {
		if s.service(service.Name) != nil {
			continue
		}
		if ranger.HasColumns(service.Type) {
			if err := s.readDefinitions(ctx, service); err != nil {
				return err
			}
		}
		s.services = append(s.services, &store{
			Service: Service{Name: service.Name, Type: service.Type}, client: s.client, written: map[slot]time.Time{},
		})
	}
	return nil
}

func (s *site) readDefinitions(ctx context.Context, service ranger.Service) error {
	stored, err := s.client.PoliciesNamedLike(ctx, service.Name, definitionPrefix)
	if err != nil {
		return fmt.Errorf("listing the mask policies of %s: %w", service.Name, err)
	}
	if service.IsHidden {
		s.hidden = append(s.hidden, service.Name)
	}
	for _, p := range stored {
		d, err := decode(p, service.Type)
		if s.definitions = append(s.definitions, d); err != nil {
			s.damaged[d.ID()] = err
		}
	}
	return nil
}

func (s *site) service(name string) *store {
	if i := slices.IndexFunc(s.services, func(service *store) bool { return service.Name == name }); i >= 0 {
		return s.services[i]
	}
	return nil
}

func (s *site) definition(id string) *definition {
	if i := slices.IndexFunc(s.definitions, func(d definition) bool { return d.ID() == id }); i >= 0 {
		return &s.definitions[i]
	}
	return nil
}

// policies lists this metastore's in one service, or in all if that is empty.
func (s *site) policies(service string) (policies []mask.Policy) {
	for _, d := range s.definitions {
		if (service == "" || d.Service == service) && d.metastore.mayBe(s.metastore) && s.damaged[d.ID()] == nil {
			policies = append(policies, d.Policy)
		}
	}
	return policies
}

// Policies lists the mask policies of this metastore, in all services.
func (k *Keeper) Policies(ctx context.Context) ([]mask.Policy, error) {
	known, err := k.load(ctx)
	if err != nil {
		return nil, err
	}
	k.mutex.RLock()
	defer k.mutex.RUnlock()
	return known.policies(""), nil
}

func namesOf(policies []mask.Policy) (names []string) {
	for _, p := range policies {
		names = append(names, p.Name)
	}
	return names
}
