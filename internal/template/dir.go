package template

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// LoadDir reads the .tf, .tf.json and .extension files of a directory, with the local modules that it
// calls, and nothing else. It reads them afresh each time, but parses only what has changed.
func LoadDir(dir string) (*Template, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, problemf(dir, 0, "cannot be read as a directory: %v", cause(err))
	}
	d := &directory{folders: []folder{{rootDir, root}}}
	defer d.close()
	return load(contents{name: dir, origin: fromDirectory}, d)
}

// directory is the tree of a template on disk. Its first folder is the template's own, and the others are
// modules outside it. A link is followed only within its folder.
type directory struct{ folders []folder }

type folder struct {
	path string
	root *os.Root
}

func (d *directory) close() {
	for _, f := range d.folders {
		_ = f.root.Close() // only read from
	}
}

// find returns the innermost open folder that holds a path, and the path inside it.
func (d *directory) find(name string) (root *os.Root, inside string) {
	for _, f := range d.folders {
		rel, err := filepath.Rel(filepath.FromSlash(f.path), filepath.FromSlash(name))
		first, _, _ := strings.Cut(rel, string(filepath.Separator))
		if err == nil && first != ".." && (root == nil || len(rel) < len(inside)) {
			root, inside = f.root, rel
		}
	}
	return root, inside
}

func (d *directory) open(dir string) (*os.File, error) {
	if root, inside := d.find(dir); root != nil {
		// The suffix makes anything but a directory fail at once, where opening a pipe would block.
		f, err := root.Open(inside + string(filepath.Separator) + ".")
		if err != nil {
			return nil, explainLink(root, inside, err)
		}
		return f, nil
	}
	// Not filepath.Join: if the template's directory is reached by a link, ".." is its real parent.
	root, err := os.OpenRoot(d.folders[0].root.Name() + string(filepath.Separator) + filepath.FromSlash(dir))
	if err != nil {
		return nil, err
	}
	d.folders = append(d.folders, folder{dir, root})
	return root.Open(".")
}

func (d *directory) list(dir string, wanted func(string) bool) (names []string, err error) {
	f, err := d.open(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil // Check names the module block that leads here
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	const batch = 1024
	for len(names) <= MaxFiles {
		found, err := f.Readdirnames(batch)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		for _, name := range found {
			if wanted(name) && !d.isDir(path.Join(dir, name)) {
				names = append(names, name)
			}
		}
	}
	return names, nil
}

func (d *directory) isDir(name string) bool {
	root, inside := d.find(name)
	info, err := root.Lstat(inside)
	return err == nil && info.IsDir()
}

// read fails for a link that leads out. To skip it would deploy the template without the file's
// resources, and so delete them.
func (d *directory) read(name string, limit int) (string, error) {
	root, inside := d.find(name)
	info, err := root.Stat(inside)
	if err != nil {
		return "", explainLink(root, inside, err)
	}
	if !info.Mode().IsRegular() {
		return "", errors.New("it is not a regular file")
	}
	f, err := root.Open(inside)
	if err != nil {
		return "", err
	}
	defer func() { _ = f.Close() }()
	var content strings.Builder
	content.Grow(int(min(info.Size(), int64(limit))))
	var buffer [4096]byte
	_, err = io.CopyBuffer(&content, io.LimitReader(f, int64(limit)+1), buffer[:])
	return content.String(), err
}

func explainLink(root *os.Root, name string, err error) error {
	if _, notLink := root.Readlink(name); notLink != nil {
		return err
	}
	return fmt.Errorf("it is a link, and only relative links that stay inside the directory are followed: %w", cause(err))
}

// cause strips the system call and the path from an error, since a Problem names the file already.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
