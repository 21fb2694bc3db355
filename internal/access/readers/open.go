package readers

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"terraform-provider-metastore/internal/access/hdfsacl"
	"terraform-provider-metastore/internal/access/hmsgrant"
	"terraform-provider-metastore/internal/access/ranger"
	"terraform-provider-metastore/internal/access/rangermask"
	"terraform-provider-metastore/internal/access/sentry"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/config/accessconfig"
	"terraform-provider-metastore/internal/transport/webhdfs"
)

// Gap is a system that an answer leaves out.
type Gap struct {
	System, Reason string
	// HasFailed is set for one that is configured, and did not answer in full.
	HasFailed bool
}

// Clients open the systems. Each may fail because its address is not set.
type Clients struct {
	Grants func() (*hmsgrant.Client, error)
	Ranger func() (*ranger.Client, error)
	Sentry func() (*sentry.Client, error)
	HDFS   func() (*webhdfs.Client, error)
	// Services, unless it is empty, names the only services of Ranger to ask. Catalogs is as in Ranger.
	Services, Catalogs []string
}

// Systems are those that can be asked. A nil one cannot, and Gaps says why.
type Systems struct {
	Grants *Grants
	Ranger []*Ranger
	Sentry Sentry
	HDFS   *HDFS
	Gaps   []Gap
}

// List has them in the order of a report.
func (s Systems) List() (list []System) {
	if s.Grants != nil {
		list = append(list, s.Grants)
	}
	for _, service := range s.Ranger {
		list = append(list, service)
	}
	if s.Sentry != nil {
		list = append(list, s.Sentry)
	}
	if s.HDFS != nil {
		list = append(list, s.HDFS)
	}
	return list
}

// Open reads all that Ranger and Sentry have. Grants and folders are read when they are asked about.
func (c Clients) Open(ctx context.Context) (s Systems) {
	if client, err := c.Grants(); errors.Is(err, driver.ErrUnsupported) {
		s.Gaps = append(s.Gaps, Gap{System: "the catalog's own access control", Reason: "only the grants of a Hive Metastore can be read"})
	} else if s.noteGap(GrantsName, "", err) {
		s.Grants = new(grantsOf(client))
	}
	if client, err := c.Ranger(); s.noteGap("Ranger", accessconfig.RangerURLVariable, err) {
		s.noteGap("Ranger", "", s.readRanger(ctx, client, c))
	}
	if client, err := c.Sentry(); s.noteGap(SentryName, accessconfig.SentryURIsVariable, err) {
		if roles, err := client.Site(ctx); s.noteGap(SentryName, "", err) {
			s.Sentry = roles
		}
	}
	if client, err := c.HDFS(); s.noteGap(HDFSName, accessconfig.HDFSURLsVariable, err) {
		s.HDFS = new(hdfsOf(&hdfsacl.Client{Client: client}))
	}
	s.Gaps = append(s.Gaps, Gap{System: "Trino's file-based rules", Reason: "they are a file on Trino's coordinator"})
	return s
}

// noteGap reports whether there is no error. The variable is the one for the system's address.
func (s *Systems) noteGap(system, variable string, err error) bool {
	if accessconfig.IsUnset(err, variable) {
		s.Gaps = append(s.Gaps, Gap{System: system, Reason: "no address is given for it, and " + variable + " is not set"})
	} else if err != nil {
		s.Gaps = append(s.Gaps, Gap{System: system, Reason: err.Error(), HasFailed: true})
	}
	return err == nil
}

func (s *Systems) readRanger(ctx context.Context, client *ranger.Client, c Clients) error {
	services, err := client.Services(ctx)
	if err != nil {
		return err
	}
	zones, err := client.Zones(ctx)
	if err != nil {
		return fmt.Errorf("listing the security zones: %w", err)
	}
	roles, err := client.Roles(ctx)
	knowsRoles := s.noteGap("the members of Ranger's roles", "", err)
	for _, name := range c.Services {
		if !slices.ContainsFunc(services, func(service ranger.Service) bool { return service.Name == name }) {
			s.noteGap("Ranger "+name, "", errors.New("Ranger shows this user no such service"))
		}
	}
	for _, service := range services {
		system := &Ranger{Service: rangermask.Service{Name: service.Name, Type: service.Type, Zones: zones}, Roles: roles, Catalogs: c.Catalogs}
		isChosen := slices.Contains(c.Services, service.Name)
		switch hasColumns := ranger.HasColumns(service.Type); {
		case !hasColumns && (isChosen || slices.Contains([]string{"hdfs", "ozone", "s3", "presto"}, service.Type)):
			s.Gaps = append(s.Gaps, Gap{System: system.Name(), Reason: "only services of the types hive and trino are read", HasFailed: isChosen})
			continue
		case !hasColumns:
			continue
		case len(c.Services) > 0 && !isChosen:
			s.Gaps = append(s.Gaps, Gap{System: system.Name(), Reason: "it is not among the services that were named"})
			continue
		case service.IsHidden:
			s.noteGap(system.Name(), "", errors.New("this user is no administrator, and sees only some of its policies, so no mask is counted"))
		case service.TagService != "":
			s.Gaps = append(s.Gaps, Gap{System: "Ranger " + service.TagService, Reason: "its policies go by tags that Ranger gets from Atlas"})
		}
		if system.Policies, err = client.PoliciesInAllZones(ctx, service.Name, zones); !s.noteGap(system.Name(), "", err) {
			continue
		}
		// A policy or a membership that cannot be read may free anyone of a mask.
		if service.IsHidden || !knowsRoles && slices.ContainsFunc(system.Policies, masksByRole) {
			system.Policies = slices.DeleteFunc(system.Policies, func(p ranger.Policy) bool { return p.Type == ranger.MaskPolicy })
		}
		s.Ranger = append(s.Ranger, system)
	}
	return nil
}

func masksByRole(p ranger.Policy) bool {
	return slices.ContainsFunc(p.Masks, func(rule ranger.Rule) bool { return len(rule.Roles) > 0 })
}
