package rfs

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"
)

// ErrDescriptionKept means that RFS would not remove a description.
var ErrDescriptionKept = errors.New("RFS did not remove the description")

// Library is one of the four collections of named entries with immutable versions: templates, private hooks, private
// modules and private providers. D is what only its entries have.
//
// Unlike the calls on stacks, its writes find out for themselves whether a request whose reply was lost has arrived.
type Library[D any] struct {
	client *Client
	calls  libraryCalls[D]
}

// Entry is the metadata of a template, hook, module or provider.
type Entry[D any] struct {
	Ref
	Description          string
	Details              D
	CreatedAt, UpdatedAt time.Time
}

// libraryCalls are the API's operations on one library, which differ from the others' in little but spelling.
type libraryCalls[D any] interface {
	Create(ctx context.Context, entry Entry[D], first Draft) (id string, err error)
	Get(ctx context.Context, entry Ref) (Entry[D], error)
	List(ctx context.Context) iter.Seq2[Entry[D], error]
	Describe(ctx context.Context, entry Ref, description string) error
	Delete(ctx context.Context, entry Ref) error

	AddVersion(ctx context.Context, entry Ref, draft Draft) (number string, err error)
	Version(ctx context.Context, entry Ref, number string) (Version, error)
	Versions(ctx context.Context, entry Ref) iter.Seq2[Version, error]
	Content(ctx context.Context, entry Ref, number string) ([]byte, error)
	DeleteVersion(ctx context.Context, entry Ref, number string) error
}

// Create makes an entry with its first version. For a module or a provider, that may be the zero Draft.
func (l Library[D]) Create(ctx context.Context, entry Entry[D], first Draft) (Ref, error) {
	// If the name was free, an entry that appears after a lost reply is known to be new without comparing clocks.
	switch _, err := l.Get(ctx, Ref{Name: entry.Name}); {
	case err == nil:
		return Ref{}, nameTaken(entry.Name)
	case !errors.Is(err, ErrNotFound):
		return Ref{}, err
	}
	id, err := l.client.CreateOnce(ctx,
		func(ctx context.Context) (string, error) { return l.calls.Create(ctx, entry, first) },
		func(ctx context.Context) (string, error) { return l.findCreated(ctx, entry, first) })
	return Ref{Name: entry.Name, ID: id}, err
}

// findCreated looks for the entry that Create has asked for. It returns no id until the first version shows too.
func (l Library[D]) findCreated(ctx context.Context, entry Entry[D], first Draft) (id string, err error) {
	found, err := l.Get(ctx, Ref{Name: entry.Name})
	switch {
	case err != nil:
		return "", UnlessNotFound(err)
	case found.Description != entry.Description:
		return "", nameTaken(entry.Name)
	case first.isZero():
		return found.ID, nil
	}
	if number, err := l.findDraft(ctx, found.Ref, first, nil); number == "" {
		return "", err
	}
	return found.ID, nil
}

// Get reads an entry's metadata.
func (l Library[D]) Get(ctx context.Context, entry Ref) (Entry[D], error) {
	found, err := l.calls.Get(ctx, entry)
	return found, l.detectOtherID(ctx, entry, err)
}

// List lists the entries, in no promised order.
func (l Library[D]) List(ctx context.Context) iter.Seq2[Entry[D], error] {
	return l.calls.List(ctx)
}

// Describe changes an entry's description. RFS empties that of a template, never that of a module, and does not
// document what it does for the others, so removing one is checked, and may end in ErrDescriptionKept.
func (l Library[D]) Describe(ctx context.Context, entry Ref, description string) error {
	err := l.detectOtherID(ctx, entry, l.calls.Describe(ctx, entry, description))
	otherFailure := err != nil && !errors.Is(err, ErrInvalid)
	if description != "" || otherFailure {
		return err
	}
	after, err := l.Get(ctx, entry)
	if err == nil && after.Description != "" {
		return ErrDescriptionKept
	}
	return err
}

// Delete deletes an entry and all its versions. One that is gone already is a success.
func (l Library[D]) Delete(ctx context.Context, entry Ref) error {
	return UnlessNotFound(l.detectOtherID(ctx, entry, l.calls.Delete(ctx, entry)))
}

// detectOtherID turns a refusal into ErrOtherID if the entry's name now belongs to another. RFS documents the status
// of that refusal, 400, but no code that would tell it from any other bad request.
func (l Library[D]) detectOtherID(ctx context.Context, entry Ref, err error) error {
	refusal, refused := errors.AsType[*Error](err)
	if entry.ID == "" || !refused || !errors.Is(err, ErrInvalid) {
		return err
	}
	holder, lookupErr := l.calls.Get(ctx, Ref{Name: entry.Name})
	if lookupErr == nil && holder.ID != entry.ID {
		return fmt.Errorf("%q with id %s: %w: %w, with id %s",
			entry.Name, entry.ID, notFound(refusal.Operation), ErrOtherID, holder.ID)
	}
	return err
}
