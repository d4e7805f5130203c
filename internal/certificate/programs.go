package certificate

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// ProgramFiles returns the files that commands run: each one's program and, as
// that may be an interpreter, the first file among its arguments. The value of a
// long flag is passed over unless it is a script, since it is rather a setting or a secret.
func ProgramFiles(commands ...[]string) []string {
	var files []string
	for _, words := range commands {
		if len(words) == 0 {
			continue
		}
		program, err := exec.LookPath(words[0])
		if err != nil {
			continue // the run says so
		}
		files = append(files, program)
		for i, word := range words[1:] {
			isValue := strings.HasPrefix(words[i], "--") && words[i] != "--" && !strings.Contains(words[i], "=")
			isScript := slices.Contains([]string{".js", ".mjs", ".cjs", ".ts", ".py", ".rb", ".php", ".sh", ".jar"}, filepath.Ext(word))
			if info, err := os.Stat(word); err == nil && info.Mode().IsRegular() && (!isValue || isScript) {
				files = append(files, word)
				break
			}
		}
	}
	return files
}

// Subjects returns each of some files once, with its digest.
func Subjects(files []string) ([]Resource, error) {
	var resources []Resource
	for _, name := range files {
		digest, err := digestFile(name)
		if err != nil {
			return nil, err
		}
		if resource := (Resource{filepath.Base(name), digest}); !slices.Contains(resources, resource) {
			resources = append(resources, resource)
		}
	}
	return resources, nil
}

func digestFile(name string) (Digest, error) {
	f, err := os.Open(name)
	if err != nil {
		return Digest{}, err
	}
	defer f.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, f)
	return Digest{hex.EncodeToString(hash.Sum(nil))}, err
}
