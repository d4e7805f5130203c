// Command release builds conform's archives and their checksums. Run it from the
// root of the repository:
//
//	go run ./tools/release -version 0.1.0
//
// The same sources and the same Go give the same bytes.
package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/conform/conform/internal/version"
)

const (
	command = "./cmd/conform"
	stamp   = "github.com/conform/conform/internal/version.release"
)

func main() {
	number := flag.String("version", version.String(), "the `VERSION` to stamp, with or without a v")
	out := flag.String("out", "dist", "write to this `FOLDER`")
	platforms := flag.String("platforms", "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64,windows/arm64", "build for this `LIST` of OS/ARCH")
	flag.Parse()
	log.SetFlags(0)
	if flag.NArg() > 0 {
		log.Fatal("release: it takes only flags, as in -version 0.1.0")
	}
	if err := release(context.Background(), strings.TrimPrefix(*number, "v"), *out, strings.Split(*platforms, ",")); err != nil {
		log.Fatal("release: ", err)
	}
}

func release(ctx context.Context, number, out string, platforms []string) error {
	if !regexp.MustCompile(`^\d+\.\d+\.\d+([-+][\w.+-]+)?$`).MatchString(number) {
		return fmt.Errorf("%q is not a version such as 0.1.0", number)
	}
	manual, err := readFiles("README.md", "CHANGELOG.md", "docs", "schemas")
	if err != nil {
		return fmt.Errorf("run it from the root of the repository: %w", err)
	}
	if err := os.MkdirAll(out, 0o777); err != nil {
		return err
	}
	var sums bytes.Buffer
	for _, name := range platforms {
		goos, goarch, _ := strings.Cut(name, "/")
		p := platform{goos, goarch}
		binary, err := p.build(ctx, number)
		if err != nil {
			return err
		}
		notices, err := p.notices(ctx)
		if err != nil {
			return err
		}
		var archive bytes.Buffer
		pack, extension := p.format()
		if err := pack(&archive, append([]file{binary, notices}, manual...)); err != nil {
			return err
		}
		name = fmt.Sprintf("conform_%s_%s_%s%s", number, goos, goarch, extension)
		if err := os.WriteFile(filepath.Join(out, name), archive.Bytes(), 0o666); err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive.Bytes()), name)
		fmt.Println(filepath.Join(out, name))
	}
	return os.WriteFile(filepath.Join(out, "checksums.txt"), sums.Bytes(), 0o666)
}

// readFiles returns the named files and all under the named folders, apart from Go sources.
func readFiles(names ...string) (files []file, err error) {
	for _, name := range names {
		err := fs.WalkDir(os.DirFS("."), name, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || path.Ext(name) == ".go" {
				return err
			}
			content, err := os.ReadFile(name)
			files = append(files, file{name, 0o644, content})
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

type platform struct{ goos, goarch string }

func (p platform) run(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+p.goos, "GOARCH="+p.goarch), os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s for %s/%s: %w", args[0], p.goos, p.goarch, err)
	}
	return strings.TrimSpace(string(output)), nil
}

func (p platform) build(ctx context.Context, number string) (file, error) {
	folder, err := os.MkdirTemp("", "conform-release-")
	if err != nil {
		return file{}, err
	}
	defer os.RemoveAll(folder)
	binary := file{name: "conform", mode: 0o755}
	if p.goos == "windows" {
		binary.name += ".exe"
	}
	built := filepath.Join(folder, binary.name)
	if _, err := p.run(ctx, "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w -X "+stamp+"="+number, "-o", built, command); err != nil {
		return file{}, err
	}
	binary.content, err = os.ReadFile(built)
	return binary, err
}

// notices gathers the licences of the linked modules, which ask to travel with a binary.
func (p platform) notices(ctx context.Context) (file, error) {
	listed, err := p.run(ctx, "list", "-deps", "-f", `{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}`, command)
	if err != nil {
		return file{}, err
	}
	var text bytes.Buffer
	isNotice := regexp.MustCompile(`(?i)^(licen[cs]e|notice|copying)`)
	for _, line := range slices.Compact(slices.Sorted(strings.SplitSeq(listed, "\n"))) {
		module, folder, _ := strings.Cut(line, " ")
		entries, err := os.ReadDir(folder)
		if err != nil {
			return file{}, err
		}
		for _, entry := range entries {
			if entry.IsDir() || !isNotice.MatchString(entry.Name()) {
				continue
			}
			notice, err := os.ReadFile(filepath.Join(folder, entry.Name()))
			if err != nil {
				return file{}, err
			}
			fmt.Fprintf(&text, "==> %s: %s\n\n%s\n", module, entry.Name(), notice)
		}
	}
	return file{"THIRD-PARTY-NOTICES.txt", 0o644, text.Bytes()}, nil
}
