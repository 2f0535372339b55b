package rfs

import (
	"maps"
	"slices"

	"github.com/huaweicloud/huaweicloud-sdk-go-v3/services/rfs/v1/model"
)

// Payload is content as a request holds it: one template, and variables from any of three sources.
type Payload struct {
	TemplateBody, TemplateURI string
	VarsBody, VarsURI         string
	Encrypted                 map[string]EncryptedVar
}

// EncryptedVar is a variable that its owner has encrypted with a data key.
type EncryptedVar struct {
	Value      string // the encrypted value
	KMSKeyID   string // the key that unwraps the data key
	CipherText string // the wrapped data key
}

// Vars are the variables that RFS holds for a stack or a plan. Any of them may be secret.
type Vars struct {
	Body       string
	URIContent string // the text of the file that VarsURI pointed to
	Plain      map[string]string
	Encrypted  map[string]EncryptedVar
}

func (p Payload) varsStructure() *[]model.VarsStructure {
	if len(p.Encrypted) == 0 {
		return nil
	}
	var items []model.VarsStructure
	for _, name := range slices.Sorted(maps.Keys(p.Encrypted)) {
		v := p.Encrypted[name]
		items = append(items, model.VarsStructure{
			VarKey:     name,
			VarValue:   v.Value,
			Encryption: &model.EncryptionStructure{Kms: &model.KmsStructure{Id: v.KMSKeyID, CipherText: v.CipherText}},
		})
	}
	return &items
}

func varsFrom(body, uriContent *string, structure *[]model.VarsStructure) Vars {
	vars := Vars{
		Body:       value(body),
		URIContent: value(uriContent),
		Plain:      map[string]string{},
		Encrypted:  map[string]EncryptedVar{},
	}
	for _, item := range value(structure) {
		if kms := value(item.Encryption).Kms; kms != nil {
			vars.Encrypted[item.VarKey] = EncryptedVar{
				Value: item.VarValue, KMSKeyID: kms.Id, CipherText: kms.CipherText,
			}
		} else {
			vars.Plain[item.VarKey] = item.VarValue
		}
	}
	return vars
}
