package statedir

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
)

// longText is the length from which a string or a slice of bytes gets a file of its own. A template is then written
// once, however many stacks run it and however often they are saved.
const longText = 1024

// texts is a directory of files that are named by the hash of their content.
type texts struct {
	dir    string
	names  map[string]string // by content
	used   map[string]bool   // by name, since the last save
	loaded map[string][]byte // by name, during a load
}

func newTexts(dir string) *texts {
	return &texts{dir: dir, names: map[string]string{}, used: map[string]bool{}, loaded: map[string][]byte{}}
}

func nameOf(text []byte) string { return fmt.Sprintf("%x", sha256.Sum256(text)) }

func (t *texts) write(text []byte) (name string, err error) {
	name, written := t.names[string(text)]
	if !written {
		name = nameOf(text)
		if err := os.WriteFile(filepath.Join(t.dir, name), text, 0o600); err != nil {
			return "", err
		}
		t.names[string(text)] = name
	}
	t.used[name] = true
	return name, nil
}

func (t *texts) read(name string) ([]byte, error) {
	if text, ok := t.loaded[name]; ok {
		return text, nil
	}
	text, err := os.ReadFile(filepath.Join(t.dir, name))
	if err != nil {
		return nil, err
	}
	if nameOf(text) != name {
		return nil, fmt.Errorf("the file %s has been changed", name)
	}
	t.loaded[name], t.names[string(text)] = text, name
	return text, nil
}

// removeStrays ends a load. It removes the files of a save that was cut short.
func (t *texts) removeStrays() error {
	defer clear(t.loaded)
	files, err := os.ReadDir(t.dir)
	if err != nil {
		return err
	}
	for _, file := range files {
		if t.loaded[file.Name()] != nil {
			continue
		}
		if err := os.Remove(filepath.Join(t.dir, file.Name())); err != nil {
			return err
		}
	}
	return nil
}

// removeUnused ends a save. It removes the files that only earlier ones needed.
func (t *texts) removeUnused() error {
	defer clear(t.used)
	for text, name := range t.names {
		if t.used[name] {
			continue
		}
		delete(t.names, text)
		if err := os.Remove(filepath.Join(t.dir, name)); err != nil {
			return err
		}
	}
	return nil
}
