package rfsmock

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"testing/fstest"
)

// unzip unpacks an archive within the limits that RFS puts on all of them.
func unzip(data []byte) (map[string][]byte, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	files, room := map[string][]byte{}, maxFileBytes
	for _, entry := range archive.File {
		path, isDir := strings.CutSuffix(entry.Name, "/")
		switch {
		case !allowedInZip(path):
			return nil, fmt.Errorf("the path %q is not allowed", entry.Name)
		case isDir:
			continue
		case files[path] != nil:
			return nil, fmt.Errorf("it holds %q twice", path)
		case len(files) == 100:
			return nil, errors.New("it holds more than 100 files")
		}
		content, err := entry.Open()
		if err != nil {
			return nil, err
		}
		files[path], err = io.ReadAll(io.LimitReader(content, int64(room)+1))
		if err := cmp.Or(err, content.Close()); err != nil {
			return nil, err
		}
		room -= len(files[path])
		if room < 0 {
			return nil, fmt.Errorf("it unpacks to more than %d bytes", maxFileBytes)
		}
	}
	return files, nil
}

func allowedInZip(path string) bool {
	hasLongName := slices.ContainsFunc(strings.Split(path, "/"), func(name string) bool { return len(name) > 255 })
	withinLimits := len(path) <= 2048 && !hasLongName
	return withinLimits && fs.ValidPath(path) && path != "."
}

func zipFiles(files map[string][]byte) ([]byte, error) {
	tree := fstest.MapFS{}
	for path, data := range files {
		tree[path] = &fstest.MapFile{Data: data}
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	err := cmp.Or(archive.AddFS(tree), archive.Close())
	return packed.Bytes(), err
}
