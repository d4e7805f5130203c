// Package servers starts real servers for Ginkgo specs. Each listens on loopback,
// keeps its data in a scratch folder, and ends with the node that started it.
// The programs are found on PATH, where .ci/install puts them.
package servers

import (
	"context"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
)

// patience ends the wait for a server that never answers.
const patience = 2 * time.Minute

// Alertmanager starts Alertmanager, and returns the base URL of its version 2 API.
func Alertmanager() string {
	ginkgo.GinkgoHelper()
	s := prepare(rig.Files{"alertmanager.yml": "route: {receiver: nobody}\nreceivers: [{name: nobody}]\n"})
	// An empty cluster address switches gossip off; its default is every address.
	return s.start("/-/ready", "prometheus-alertmanager", "--config.file=alertmanager.yml", "--storage.path=data",
		"--web.listen-address="+s.address, "--cluster.listen-address=") + "/api/v2"
}

// AlertmanagerSpec returns the path of Alertmanager's own Swagger 2 document, or skips the spec.
func AlertmanagerSpec() string {
	ginkgo.GinkgoHelper()
	return rig.Shared("specs/alertmanager-0.25.yaml")
}

// Registry starts an empty docker-registry that allows deletion, and returns its origin.
func Registry() string {
	ginkgo.GinkgoHelper()
	s := prepare(nil)
	s.Write(rig.Files{"registry.yml": "version: 0.1\nstorage: {filesystem: {rootdirectory: data}, delete: {enabled: true}}\n" +
		"http: {addr: '" + s.address + "'}\n"})
	return s.start("/v2/", "docker-registry", "serve", "registry.yml")
}

// Prometheus starts a Prometheus that scrapes nothing, and returns its origin.
func Prometheus() string {
	ginkgo.GinkgoHelper()
	s := prepare(rig.Files{"prometheus.yml": "scrape_configs: []\n"})
	return s.start("/-/ready", "prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=data", "--web.listen-address="+s.address)
}

// The users of the FastAPI app, who share one password.
const (
	FastAPIUser      = "first"
	FastAPIOtherUser = "second"
	FastAPIPassword  = "correct-horse-battery"
)

// FastAPI starts testdata/shop.py, and returns its origin. Its spec is at /openapi.json,
// and POST /login trades {"username", "password"} for {"token"}, a bearer token.
func FastAPI() string {
	ginkgo.GinkgoHelper()
	s := prepare(nil)
	s.Env = append(s.Env, "PYTHONDONTWRITEBYTECODE=1", "SHOP_USERS="+FastAPIUser+","+FastAPIOtherUser, "SHOP_PASSWORD="+FastAPIPassword)
	host, port, _ := net.SplitHostPort(s.address) // a listener gave it
	return s.start("/health", "uvicorn", "--app-dir", testdata(), "--host", host, "--port", port, "shop:app")
}

// Fiber builds and starts testdata/fiber with some flags, and returns its origin.
func Fiber(flags ...string) string {
	ginkgo.GinkgoHelper()
	s := prepare(nil)
	binary := filepath.Join(s.Path, "orders")
	output, err := exec.CommandContext(ginkgo.GinkgoT().Context(), "go", "build", "-C", filepath.Join(testdata(), "fiber"),
		"-buildvcs=false", "-ldflags=-s -w", "-o", binary).CombinedOutput()
	gomega.Expect(err).NotTo(gomega.HaveOccurred(), "%s", output)
	return s.start("/health", binary, append(flags, "-listen", s.address)...)
}

// Program returns the path of an installed program, or fails the spec.
func Program(name string) string {
	ginkgo.GinkgoHelper()
	path, err := exec.LookPath(name)
	gomega.Expect(err).NotTo(gomega.HaveOccurred(), "run bash .ci/install .cache/tools, and put its bin folder on PATH")
	return path
}

func testdata() string { return filepath.Join(rig.Root(), "e2e", "real", "servers", "testdata") }

// A server is a working folder and a free loopback address.
type server struct {
	*rig.Folder
	address string
}

func prepare(files rig.Files) *server {
	ginkgo.GinkgoHelper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	defer listener.Close()
	return &server{rig.NewFolder(files), listener.Addr().String()}
}

// start runs a program, waits until a path answers 200, and returns the origin.
func (s *server) start(ready, program string, args ...string) string {
	ginkgo.GinkgoHelper()
	log, err := os.Create(filepath.Join(s.Path, "log"))
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	defer log.Close()

	running, stop := context.WithCancel(context.Background())
	cmd := exec.CommandContext(running, Program(program), args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = s.Path, s.Env, log, log
	ginkgo.DeferCleanup(stop)
	gomega.Expect(cmd.Start()).To(gomega.Succeed())
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // a server ends by being killed
		close(ended)
	}()
	ginkgo.DeferCleanup(func() {
		stop()
		<-ended
	})

	origin, client := "http://"+s.address, http.Client{Timeout: patience}
	gomega.Eventually(func() (int, error) {
		select {
		case <-ended:
			return 0, gomega.StopTrying(program + " ended")
		default:
		}
		answer, err := client.Get(origin + ready)
		if err != nil {
			return 0, err
		}
		return answer.StatusCode, answer.Body.Close()
	}, patience, 50*time.Millisecond).Should(gomega.Equal(http.StatusOK), func() string { return s.Read("log") })
	return origin
}
