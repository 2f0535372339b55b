package template

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// LoadDir reads the .tf, .tf.json and .extension files of a directory, with the modules that it calls: local ones, and
// the copies that "terraform get" has made of remote ones. It reads them each time, but parses only what has changed.
func LoadDir(dir string) (*Template, error) { return loadDir(dir, true) }

// LoadDirAsWritten is LoadDir without the copies of remote modules.
func LoadDirAsWritten(dir string) (*Template, error) { return loadDir(dir, false) }

func loadDir(dir string, vendoring bool) (*Template, error) {
	root, err := realPath(dir + string(filepath.Separator) + ".")
	if err != nil {
		return nil, problemf(dir, 0, "cannot be read as a directory: %v", cause(err)).because(err)
	}
	return load(contents{name: dir, origin: fromDirectory, tree: directory(root), treeID: root}, vendoring)
}

// directory is the tree of a template on disk, by the absolute path of its root, in which there is no link.
type directory string

func realPath(name string) (string, error) {
	absolute, err := filepath.EvalSymlinks(name)
	if err != nil || filepath.IsAbs(absolute) {
		return absolute, err
	}
	working, err := os.Getwd()
	if err != nil {
		return "", err
	}
	// Not filepath.Abs: if the working directory was reached by a link, ".." is its real parent.
	return filepath.EvalSymlinks(working + string(filepath.Separator) + absolute)
}

func (d directory) onDisk(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(string(d), filepath.FromSlash(name))
}

// real follows the links in as much of a path as exists.
func (d directory) real(name string) string {
	existing, rest := d.onDisk(name), ""
	for filepath.Dir(existing) != existing {
		if target, err := filepath.EvalSymlinks(existing); err == nil {
			existing = target
			break
		}
		existing, rest = filepath.Dir(existing), filepath.Join(filepath.Base(existing), rest)
	}
	relative, err := filepath.Rel(string(d), filepath.Join(existing, rest))
	if err != nil {
		return filepath.Join(existing, rest) // on another drive
	}
	return filepath.ToSlash(relative)
}

func (d directory) holds(dir, name string) bool {
	relative, err := filepath.Rel(d.onDisk(d.real(dir)), d.onDisk(d.real(name)))
	return err == nil && filepath.IsLocal(relative)
}

func (d directory) below(dir string) fs.FS { return os.DirFS(d.onDisk(dir)) }

func (d directory) list(dir string, wanted func(string) bool) (names []string, err error) {
	// The suffix makes anything but a directory fail at once, where opening a pipe would block.
	f, err := os.Open(d.onDisk(dir) + string(filepath.Separator) + ".")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil // Check names the module block that leads here
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	const batch = 1024
	for len(names) <= MaxFiles {
		found, err := f.ReadDir(batch)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		for _, entry := range found {
			if wanted(entry.Name()) && !entry.IsDir() {
				names = append(names, entry.Name())
			}
		}
	}
	return names, nil
}

func (d directory) read(name string, limit int) (string, error) {
	info, err := os.Stat(d.onDisk(name))
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() {
		return "", errors.New("it is not a regular file")
	}
	f, err := os.Open(d.onDisk(name))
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

// readConfig fails for a link to something that is not Terraform's code. To skip it would deploy the template without
// the file's resources, and so delete them.
func (d directory) readConfig(name string, limit int) (string, error) {
	if info, err := os.Lstat(d.onDisk(name)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		target := d.real(name)
		isNear := d.holds(rootDir, name) || d.holds(path.Dir(name), name)
		if isPrivate(target) || !isNear && !isConfig(path.Base(target)) {
			return "", errors.New("it is a link to a file that is neither .tf nor .tf.json, and that may be private")
		}
	}
	return d.read(name, limit)
}

// cause strips the system call and the path from an error, since a Problem names the file already.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
