package rfs

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	maxSends = 3
	// settleTime is how long a request whose reply was lost is given to take effect, before it is sent again.
	settleTime = time.Second
	// lastLookTime is how long an interrupted caller is kept waiting, to learn of what its request made.
	lastLookTime = 1500 * time.Millisecond
)

// exactlyOnce makes a write that must not happen twice, and returns the id of what it made. When a reply is lost,
// find looks for the write's result, and returns "" if there is none. Only then is the write sent again.
func exactlyOnce(ctx context.Context, send func() (string, error), find func(context.Context) (string, error)) (string, error) {
	id, err := send()
	for sends := 1; errors.Is(err, ErrReplyLost) || sends > 1 && errors.Is(err, ErrNameTaken); sends++ {
		found, findErr := findSettled(ctx, find)
		switch {
		case found != "":
			return found, nil
		case findErr != nil:
			return "", fmt.Errorf("%w\n\nWhether the request took effect could not be found out: %s", err, findErr.Error())
		case sends == maxSends || ctx.Err() != nil || errors.Is(err, ErrNameTaken):
			return "", err
		}
		id, err = send()
	}
	return id, err
}

func findSettled(ctx context.Context, find func(context.Context) (string, error)) (string, error) {
	if id, err := find(ctx); id != "" || err != nil && ctx.Err() == nil {
		return id, err
	}
	if pause(ctx, settleTime) == nil {
		if id, err := find(ctx); id != "" || ctx.Err() == nil {
			return id, err
		}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastLookTime)
	defer cancel()
	return find(ctx)
}
