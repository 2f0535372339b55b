package template

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"testing/fstest"
	"time"
)

// Archive is the content of a zip: files of any kind, by their paths.
type Archive map[string]string

// IsZip tells a zip from a text.
func IsZip(data []byte) bool {
	return bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("PK\x05\x06"))
}

// ReadArchive unpacks a zip within the limits of RFS. The name labels errors.
func ReadArchive(name string, data []byte) (Archive, error) {
	if len(data) > MaxBytes {
		return nil, tooLarge(name)
	}
	reader, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // checkPath names the entry
		return nil, problemf(name, 0, "cannot be unpacked: %v", err)
	}
	archive := Archive{}
	room := uint64(MaxBytes)
	for _, entry := range reader.File {
		entryPath := strings.ReplaceAll(entry.Name, `\`, "/") // as Windows PowerShell writes them
		if strings.HasSuffix(entryPath, "/") {
			continue
		}
		if err := checkPath(name, entryPath); err != nil {
			return nil, err
		}
		if _, twice := archive[entryPath]; twice {
			return nil, problemf(name, 0, "holds %q twice", entryPath)
		}
		if len(archive) == MaxFiles {
			return nil, tooManyFiles(name)
		}
		// The declared size can be trusted: the zip reader fails as soon as an entry outgrows it.
		if entry.UncompressedSize64 > room {
			return nil, problemf(name, 0, "unpacks to more than the limit of 1 MB (%d bytes)", MaxBytes)
		}
		room -= entry.UncompressedSize64
		if archive[entryPath], err = unpack(entry); err != nil {
			return nil, problemf(name, 0, "cannot be unpacked: %q: %v", entryPath, err)
		}
	}
	return archive, nil
}

func unpack(entry *zip.File) (string, error) {
	r, err := entry.Open()
	if err != nil {
		return "", err
	}
	content, err := io.ReadAll(r)
	return string(content), errors.Join(err, r.Close())
}

func checkPath(label, name string) error {
	base := path.Base(name)
	isValid := name != rootDir && fs.ValidPath(strings.ToValidUTF8(name, "?"))
	switch {
	case len(name) > MaxPathBytes:
		return problemf(label, 0, "the path %.40q… is longer than the limit of %d bytes", name, MaxPathBytes)
	case len(base) > MaxNameBytes:
		return problemf(label, 0, "the file name %.40q… is longer than the limit of %d bytes", base, MaxNameBytes)
	case !isValid:
		const reason = `it is absolute, or has an empty, "." or ".." part`
		return problemf(label, 0, "RFS does not allow the path %q: %s", name, reason)
	}
	return nil
}

// Zip packs the files. The same files always give the same bytes. The name labels errors.
func (a Archive) Zip(name string) ([]byte, error) {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	unpacked := 0
	for _, entryPath := range slices.Sorted(maps.Keys(a)) {
		header := &zip.FileHeader{
			Name: entryPath, Method: zip.Deflate, Modified: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC),
		}
		header.SetMode(0o644)
		entry, err := w.CreateHeader(header)
		if err == nil {
			_, err = io.WriteString(entry, a[entryPath])
		}
		if err != nil {
			return nil, problemf(name, 0, "cannot be packed: %v", err)
		}
		unpacked += len(a[entryPath])
	}
	if err := w.Close(); err != nil {
		return nil, problemf(name, 0, "cannot be packed: %v", err)
	}
	if max(unpacked, packed.Len()) > MaxBytes {
		return nil, tooLarge(name)
	}
	return packed.Bytes(), nil
}

// CheckModuleZip reports why RFS would refuse a zip as a private module, whose code it does not parse.
func CheckModuleZip(name string, data []byte) error {
	archive, err := ReadArchive(name, data)
	if err != nil {
		return err
	}
	problems := archive.variableFiles(name)
	isCode := func(file string) bool { return isConfig(path.Base(file)) }
	if !slices.ContainsFunc(slices.Collect(maps.Keys(archive)), isCode) {
		problems = append(problems, problemf(name, 0, "holds no .tf or .tf.json file")...)
	}
	return problems.asError()
}

// variableFiles reports the .tfvars files, for which RFS refuses a zip.
func (a Archive) variableFiles(label string) (problems Problems) {
	for _, name := range slices.Sorted(maps.Keys(a)) {
		if strings.HasSuffix(name, ".tfvars") {
			problem := problemf(label, 0, "holds %q, and RFS allows no .tfvars file in a zip", name)
			problems = append(problems, problem...)
		}
	}
	return problems
}

func (a Archive) list(dir string, wanted func(string) bool) (names []string, _ error) {
	for name := range a {
		if path.Dir(name) == dir && wanted(path.Base(name)) {
			names = append(names, path.Base(name))
		}
	}
	return names, nil
}

func (a Archive) read(name string, _ int) (string, error) {
	content, found := a[name]
	if !found {
		return "", fs.ErrNotExist
	}
	return content, nil
}

func (a Archive) readConfig(name string, limit int) (string, error) { return a.read(name, limit) }

func (Archive) real(name string) string { return name }

func (Archive) holds(_, name string) bool { return fs.ValidPath(name) }

// below serves only to list files, so they are empty.
func (a Archive) below(dir string) fs.FS {
	files := fstest.MapFS{}
	prefix := strings.TrimPrefix(dir+"/", "./")
	for name := range a {
		if inside, isInside := strings.CutPrefix(name, prefix); isInside {
			files[inside] = &fstest.MapFile{}
		}
	}
	return files
}
