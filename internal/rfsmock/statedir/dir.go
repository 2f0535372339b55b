// Package statedir keeps a graph of Go objects in a directory, so that another process can take it up.
//
// It keeps every field, exported or not, unless told to leave it out, and objects that shared a pointer share one
// again. The encoders at hand do neither, and the mock's objects point at each other and at large, shared templates.
package statedir

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"

	"github.com/gofrs/flock"
	"github.com/vmihailenco/msgpack/v5"
)

// The names carry a prefix, because a user may give a directory that holds other things too.
const (
	objectsFile = "rfsmock.objects"
	textsDir    = "rfsmock.texts"
	lockFile    = "rfsmock.lock"
)

// A Dir is a directory that this process alone has open. It is not safe for concurrent use.
type Dir struct {
	path   string
	schema Schema
	lock   *flock.Flock
	texts  *texts
}

// Open creates the directory if need be, and locks it until Close or the end of the process.
func Open(path string, schema Schema) (*Dir, error) {
	if err := os.MkdirAll(filepath.Join(path, textsDir), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(path, lockFile))
	switch locked, err := lock.TryLock(); {
	case err != nil:
		return nil, err
	case !locked:
		return nil, fmt.Errorf("%s is in use by another rfsmock", path)
	}
	return &Dir{path, schema, lock, newTexts(filepath.Join(path, textsDir))}, nil
}

// Close lets another process open the directory.
func (d *Dir) Close() error { return d.lock.Close() }

// Load sets the kept fields of the struct that root points at. It leaves them alone if nothing was ever saved.
func (d *Dir) Load(root any) error {
	data, err := os.ReadFile(filepath.Join(d.path, objectsFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	in := decoder{Decoder: msgpack.NewDecoder(bytes.NewReader(data)), schema: d.schema, texts: d.texts}
	if err := in.value(reflect.ValueOf(root).Elem()); err != nil {
		return fmt.Errorf("%s is damaged, or is from another release of rfsmock: %w", d.path, err)
	}
	return d.texts.removeStrays()
}

// Save replaces what the directory holds in one step, so a process that is killed leaves the old or the new.
func (d *Dir) Save(root any) error {
	var data bytes.Buffer
	out := encoder{Encoder: msgpack.NewEncoder(&data), schema: d.schema, texts: d.texts, numbers: map[any]int{}}
	if err := out.value(reflect.ValueOf(root).Elem()); err != nil {
		return err
	}
	file := filepath.Join(d.path, objectsFile)
	if err := os.WriteFile(file+".new", data.Bytes(), 0o600); err != nil {
		return err
	}
	if err := os.Rename(file+".new", file); err != nil {
		return err
	}
	return d.texts.removeUnused()
}
