package filestore

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"testing"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/config/storageconfig"
	"terraform-provider-metastore/internal/test/filestest"
)

func TestDiskConforms(t *testing.T) {
	filestest.Run(t, filestest.Storage{Files: New(Settings{}), Root: "file:" + t.TempDir()})
}

func TestCreateWorksOnAMountWithoutLinksOrRenames(t *testing.T) {
	t.Cleanup(func() { link, rename = os.Link, os.Rename })
	for _, lacking := range []*func(from, to string) error{&link, &rename} {
		*lacking = func(string, string) error { return syscall.EPERM }
		files, folder := New(Settings{}), t.TempDir()
		first, second := files.Create(t.Context(), folder+"/a", []byte("first")), files.Create(t.Context(), folder+"/a", []byte("second"))
		content, _ := os.ReadFile(folder + "/a")
		left, _ := os.ReadDir(folder)
		if first != nil || !errors.Is(second, fs.ErrExist) || string(content) != "first" || len(left) != 1 {
			t.Errorf("the creates gave %v and %v, and left %q among %v", first, second, content, left)
		}
	}
}

func TestAContestedNameIsRefusedOnAMountWithoutLinks(t *testing.T) {
	t.Cleanup(func() { link = os.Link })
	link = func(string, string) error { return syscall.EPERM }
	folder := t.TempDir()
	create, _ := New(Settings{}).ContestedCreate(folder)
	err := create(t.Context(), folder+"/a", []byte("commit"))
	if left, _ := os.ReadDir(folder); !errors.Is(err, driver.ErrNoAccessToStorage) || len(left) != 0 {
		t.Errorf("the create gave %v, and left %v", err, left)
	}
}

func TestOnlyS3NeedsASettingForContestedNames(t *testing.T) {
	t.Setenv(storageconfig.DeltaCommitsVariable, "")
	for _, c := range []struct {
		folder, setting string
		want            bool
	}{{"file:/lake/t", "", true}, {"gs://lake/t", "", true}, {"s3a://lake/t", "", false}, {"s3://lake/t", " Conditional", true}} {
		if _, isSafe := New(Settings{S3: storageconfig.S3{DeltaCommits: c.setting}}).ContestedCreate(c.folder); isSafe != c.want {
			t.Errorf("%s with the setting %q is safe: %t", c.folder, c.setting, isSafe)
		}
	}
}

func TestAFolderThatIsNotMountedIsOutOfReach(t *testing.T) {
	err := New(Settings{}).CheckMounted("file:" + t.TempDir() + "/elsewhere")
	if !errors.Is(err, driver.ErrNoAccessToStorage) || errors.Is(err, fs.ErrNotExist) {
		t.Error(err)
	}
}
