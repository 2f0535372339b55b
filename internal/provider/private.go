package provider

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework/diag"
)

// privateState is the framework's internal type for data that is kept in state but hidden from plans.
type privateState interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

const (
	// recordKey holds a resource's record. Terraform withholds it when it replaces a tainted object.
	recordKey = "record"
	// versionKey holds the version of the records, and is absent for version 0.
	versionKey = "record_version"
	// recordVersion rises when an earlier release would misread a record or lose part of it.
	// Version 1 only adds fields to version 0.
	recordVersion = 1
)

// getPrivate decodes a private record. One that cannot be read is an error, since going on without it is not safe.
func (op *operation) getPrivate(ctx context.Context, key string, record any) (found bool, err error) {
	data := op.privateBytes(ctx, key)
	if len(data) == 0 {
		return false, nil
	}
	if version, _ := strconv.Atoi(string(op.privateBytes(ctx, versionKey))); version > recordVersion {
		return false, fmt.Errorf("a later release of the provider has written its state, "+
			"with records of version %d; use that release", version)
	}
	if err := json.Unmarshal(data, record); err != nil {
		return false, fmt.Errorf("its private record in state is damaged (%w); restore the state from a backup, "+
			"or remove the resource with terraform state rm and import it again", err)
	}
	return true, nil
}

// setPrivate stores a private record. It leaves an equal one as it is, since Terraform reports any change during a
// refresh as drift.
func (op *operation) setPrivate(ctx context.Context, key string, record any) {
	data, err := json.Marshal(record)
	if err != nil {
		op.diags.AddError("Cannot store private state", sentence(err))
		return
	}
	if !sameRecord(op.privateBytes(ctx, key), data, record) {
		op.diags.Append(op.private.SetKey(ctx, key, data)...)
		op.diags.Append(op.private.SetKey(ctx, versionKey, []byte(strconv.Itoa(recordVersion)))...)
	}
}

// sameRecord compares a stored record with data, the encoding of record. It ignores fields that are no longer read.
func sameRecord(stored, data []byte, record any) bool {
	if bytes.Equal(stored, data) {
		return true
	}
	earlier := reflect.New(reflect.TypeOf(record)).Interface()
	if json.Unmarshal(stored, earlier) != nil {
		return false
	}
	stored, err := json.Marshal(earlier)
	return err == nil && bytes.Equal(stored, data)
}

func (op *operation) privateBytes(ctx context.Context, key string) []byte {
	data, diags := op.private.GetKey(ctx, key)
	op.diags.Append(diags...)
	return data
}
