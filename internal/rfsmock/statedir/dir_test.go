package statedir

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
)

type node struct {
	text       string
	next, peer *node
}

func TestSharedObjectsAndTextsAreKeptOnce(t *testing.T) {
	path, long := t.TempDir(), strings.Repeat("x", longText)
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir, err := Open(path, Schema{})
	must(err)
	defer dir.Close()
	shared := &node{text: long}
	shared.next = shared
	must(dir.Save(&node{text: long + " that goes"}))
	must(dir.Save(&node{text: long, next: shared, peer: shared}))
	files, err := os.ReadDir(filepath.Join(path, textsDir))
	must(err)
	if len(files) != 1 {
		t.Errorf("one long text has %d files", len(files))
	}

	var loaded node
	must(dir.Load(&loaded))
	if loaded.next != loaded.peer || loaded.next.next != loaded.next || loaded.next.text != long {
		t.Errorf("the objects came back as %+v", loaded)
	}
	must(os.WriteFile(filepath.Join(path, textsDir, files[0].Name()), []byte("edited"), 0o600))
	if dir.Load(&loaded) == nil {
		t.Error("an edited text was loaded")
	}
}

func TestFieldsThatCannotBeKeptAreNamed(t *testing.T) {
	type inner struct {
		Done, Known chan int
		Lock        sync.Mutex
	}
	type outer struct{ Inners map[string][]*inner }
	got := Schema{Omitted: map[string][]string{"inner": {"Known", "Gone"}}}.Problems(reflect.TypeFor[outer]())
	want := []string{
		"inner.Done holds a chan int, which cannot be kept",
		"inner.Lock holds a sync.Mutex, which cannot be kept",
		"inner.Gone is omitted, but does not exist",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
