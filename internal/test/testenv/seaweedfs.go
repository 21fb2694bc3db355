package testenv

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// The one account of an S3 test server, and its bucket.
const (
	S3AccessKey = "tester"
	S3SecretKey = "not-a-real-secret" //nolint:gosec // It opens only a server on loopback.
	S3Bucket    = "lake"
)

// S3 is a running SeaweedFS, which checks signatures.
type S3 struct {
	// Endpoint is the URL of its S3 interface.
	Endpoint string
	filer    string
	// catalog is the URL of its Iceberg REST catalog, and shell runs its admin commands.
	catalog string
	shell   []string
}

// NewS3 starts a server with an empty bucket, and stops it when the test ends.
func NewS3(t testing.TB) *S3 {
	t.Helper()
	ctx, dir := t.Context(), t.TempDir()
	prefix, err := Conda(ctx, "seaweedfs=4.18")
	must(t, err)
	account := fmt.Sprintf(`{"identities": [{"name": "tester", "credentials": [{"accessKey": %q, "secretKey": %q}], "actions": ["Admin"]}]}`, S3AccessKey, S3SecretKey)
	must(t, WriteFiles(dir, map[string]string{"s3.json": account}))
	catalogPort := freePort(t)
	args := []string{
		"server", "-dir=.", "-ip=" + loopback, "-ip.bind=" + loopback, "-master.telemetry=false", "-master.volumeSizeLimitMB=16", "-volume.max=50",
		"-volume.minFreeSpace=0", "-s3", "-s3.ip.bind=" + loopback, "-s3.config=s3.json", "-s3.port.iceberg=" + strconv.Itoa(catalogPort),
		"-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock",
	}
	addr := map[string]string{}
	for _, part := range []string{"master.port", "volume.port", "filer.port", "s3.port"} {
		for _, flag := range []string{part, part + ".grpc"} {
			port, err := FreePort()
			must(t, err)
			args, addr[flag] = append(args, "-"+flag+"="+strconv.Itoa(port)), LoopbackAddr(port)
		}
	}
	cmd := exec.Command(filepath.Join(prefix, "bin", "weed"), args...)
	cmd.Dir = dir
	process, err := StartProcess(cmd, filepath.Join(dir, "weed.log"))
	must(t, err)
	t.Cleanup(process.Kill)
	s := &S3{Endpoint: "http://" + addr["s3.port"], filer: "http://" + addr["filer.port"] + "/buckets/"}
	s.catalog = "http://" + LoopbackAddr(catalogPort)
	withGRPC := func(port string) string {
		return addr[port] + "." + strings.TrimPrefix(addr[port+".grpc"], loopback+":")
	}
	s.shell = []string{cmd.Path, "shell", "-master=" + withGRPC("master.port"), "-filer=" + withGRPC("filer.port")}
	must(t, process.WaitReady(ctx, Listening(addr["s3.port"])))
	// A bucket is a folder of the filer's.
	must(t, process.WaitReady(ctx, func(ctx context.Context) error {
		_, err := s.call(ctx, http.MethodPut, S3Bucket+"/ready", strings.NewReader("ready"))
		return err
	}))
	return s
}

// IcebergCatalog creates a table bucket, and returns the URL of the server's Iceberg REST catalog.
func (s *S3) IcebergCatalog(t testing.TB, bucket string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), s.shell[0], s.shell[1:]...)
	cmd.Dir, cmd.Stdin = t.TempDir(), strings.NewReader("s3tables.bucket -create -name "+bucket+" -account admin\n")
	output, err := cmd.CombinedOutput()
	if err != nil || !strings.Contains(string(output), "arn:") {
		t.Fatalf("creating a table bucket: %v\n%s", err, output)
	}
	return s.catalog
}

// Read returns an object of the bucket, through SeaweedFS's own interface rather than S3's.
func (s *S3) Read(ctx context.Context, key string) ([]byte, error) {
	return s.ReadFrom(ctx, S3Bucket, key)
}

// ReadFrom is Read for any bucket.
func (s *S3) ReadFrom(ctx context.Context, bucket, key string) ([]byte, error) {
	return s.call(ctx, http.MethodGet, bucket+"/"+key, nil)
}

// Write puts an object into the bucket, in the same way.
func (s *S3) Write(ctx context.Context, key, content string) error {
	_, err := s.call(ctx, http.MethodPut, S3Bucket+"/"+key, strings.NewReader(content))
	return err
}

func (s *S3) call(ctx context.Context, method, path string, body io.Reader) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, s.filer, body)
	if err != nil {
		return nil, err
	}
	request.URL.Path += path
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, fmt.Errorf("%s %s: %s", method, path, response.Status)
	}
	return io.ReadAll(response.Body)
}

// NewMetastore starts a metastore of the selected line whose warehouse is in the bucket, and stops it when the test ends.
func (s *S3) NewMetastore(t testing.TB) *Metastore {
	t.Helper()
	const sdk = "com.amazonaws:aws-java-sdk-%s:1.12.797"
	jars, err := MavenClasspath(t.Context(),
		[]string{"org.apache.hadoop:hadoop-aws:3.3.6", fmt.Sprintf(sdk, "s3"), fmt.Sprintf(sdk, "sts"), fmt.Sprintf(sdk, "dynamodb")},
		"com.amazonaws:aws-java-sdk-bundle")
	must(t, err)
	metastore, err := StartMetastore(t.Context(), MetastoreOptions{
		Warehouse: "s3a://" + S3Bucket + "/warehouse", ExtraClasspath: jars, Env: []string{"AWS_EC2_METADATA_DISABLED=true"},
		Config: map[string]string{
			"fs.s3a.endpoint": s.Endpoint, "fs.s3a.endpoint.region": "us-east-1", "fs.s3a.path.style.access": "true",
			"fs.s3a.connection.ssl.enabled": "false", "fs.s3a.access.key": S3AccessKey, "fs.s3a.secret.key": S3SecretKey,
			"fs.s3a.aws.credentials.provider": "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
		},
	})
	must(t, err)
	t.Cleanup(metastore.Stop)
	return metastore
}
