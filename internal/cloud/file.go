package cloud

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileBytes = 4 << 20

// readText reads a file that a setting names. The path may start with ~/, and the text with a byte order mark.
func readText(path string, env environment) ([]byte, error) {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path), "~/"); ok {
		home := env.first("USERPROFILE", "HOME")
		if home == "" {
			return nil, fmt.Errorf("%s cannot be found, as HOME is not set", path)
		}
		path = filepath.Join(home, rest)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	decoded := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, maxFileBytes+1))
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d bytes", path, maxFileBytes)
	}
	return text, err
}
