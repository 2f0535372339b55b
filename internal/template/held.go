package template

import (
	"crypto/sha256"
	"encoding/hex"
)

// DecodeHeld is Decode for what RFS holds already, which must stay readable whatever someone has deployed.
// If data cannot be parsed the template is nil, and the hash is that of the bytes, so it is still a difference.
func DecodeHeld(name string, data []byte) (held *Template, hash string) {
	if held, err := Decode(name, data); err == nil {
		return held, held.SHA256()
	}
	sum := sha256.Sum256(data)
	return nil, hex.EncodeToString(sum[:])
}
