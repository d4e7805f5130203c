//go:build unix

package main

import (
	"bufio"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"text/template"

	"github.com/conform/conform/bench/tasks"
)

//go:embed files
var files embed.FS

// An input puts something that a command needs into a track's folder. It is not timed.
type input func(context.Context, *track) error

// written makes a file with what a function writes. The buffer keeps a write's error for the end.
func written(name string, write func(io.Writer) error) input {
	return func(_ context.Context, t *track) error {
		file, err := os.Create(filepath.Join(t.folder, name))
		if err != nil {
			return err
		}
		buffer := bufio.NewWriter(file)
		return errors.Join(write(buffer), buffer.Flush(), file.Close())
	}
}

// copied makes a copy of one of files.
func copied(name string) input {
	return written(name, func(w io.Writer) error {
		text, err := files.ReadFile("files/" + name)
		if err == nil {
			_, err = w.Write(text)
		}
		return err
	})
}

// repeated makes a file from its template, which ranges over the numbers from 1 to n.
func repeated(name string, n int) input {
	return written(name, func(w io.Writer) error {
		templates, err := template.ParseFS(files, "files/*.tmpl")
		if err != nil {
			return err
		}
		numbers := make([]int, n)
		for i := range numbers {
			numbers[i] = i + 1
		}
		return templates.ExecuteTemplate(w, name+".tmpl", numbers)
	})
}

// publicSpec makes spec.json from a file of an npm package.
func publicSpec(tool, name string) input {
	return func(ctx context.Context, t *track) error {
		folder, err := t.tools.path(ctx, tool)
		if err != nil {
			return err
		}
		text, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(t.folder, "spec.json"), text, 0o600)
	}
}

// tinyOnPath builds tiny, in the folder that every command has on its PATH.
func tinyOnPath(ctx context.Context, t *track) error {
	_, err := t.tools.path(ctx, tiny)
	return err
}

// validators makes validators.js, for k6.
func validators(ctx context.Context, t *track) error {
	modules, err := t.tools.path(ctx, ajv)
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, "node", "precompile.cjs")
	cmd.Dir, cmd.Env = t.folder, append(os.Environ(), "NODE_PATH="+modules)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("compiling validators: %w\n%s", err, output)
	}
	return nil
}

// shardReports makes 1.json, 2.json and so on, by running n scenarios in shards.
func shardReports(n, shards int) input {
	return func(ctx context.Context, t *track) error {
		for i := 1; i <= shards; i++ {
			shard := ours("shard", "--url", baseURL, "rows.yaml", "--shard", fmt.Sprintf("%d/%d", i, shards), "--report", fmt.Sprintf("json:%d.json", i))
			if _, err := t.run(ctx, shard, t.base, proof{calls: n / shards, orMore: true}); err != nil {
				return err
			}
		}
		return nil
	}
}

// recording makes traffic.har, of reads of tasks. The last of them is spoiled.
func recording(size int) input {
	const entry = `{"startedDateTime":"2027-01-02T03:04:05Z","time":1,"cache":{},"timings":{"send":0,"wait":1,"receive":0},` +
		`"request":{"method":"GET","url":"http://127.0.0.1/tasks/%s","httpVersion":"HTTP/1.1","cookies":[],"queryString":[],` +
		`"headers":[{"name":"Accept","value":"application/json"}],"headersSize":-1,"bodySize":0},` +
		`"response":{"status":%d,"statusText":"OK","httpVersion":"HTTP/1.1","cookies":[],"redirectURL":"","headersSize":-1,"bodySize":%[3]d,` +
		`"headers":[{"name":"Content-Type","value":"application/json"}],"content":{"size":%[3]d,"mimeType":"application/json","text":%q}}}`
	read := func(title, body string) string {
		return fmt.Sprintf(entry, tasks.ID(title), http.StatusOK, len(body), body)
	}
	return written("traffic.har", func(w io.Writer) error {
		_, err := io.WriteString(w, `{"log":{"version":"1.2","creator":{"name":"bench","version":"1"},"entries":[`)
		for n, left := 1, size; left > 0 && err == nil; n++ {
			var sent int
			sent, err = fmt.Fprintln(w, read(tasks.Title(n), tasks.Task(tasks.Title(n)))+",")
			left -= sent
		}
		_, last := fmt.Fprintln(w, read(tasks.Planted, tasks.Spoil(tasks.Task(tasks.Planted)))+"]}}")
		return errors.Join(err, last)
	})
}
