package rfsmock

import (
	"context"
	"sync"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

type enginePair struct{ direct, replaying engine.Runner }

// engines are shared by all servers of the process, and made at the first run.
var engines = sync.OnceValues(func() (enginePair, error) {
	cli, err := engine.ChooseCLI(context.Background())
	if err != nil {
		return enginePair{}, err
	}
	direct, err := engine.New(cli.Path)
	if err != nil {
		return enginePair{}, err
	}
	return enginePair{direct, engine.Replaying(direct)}, nil
})

// outsideBubble starts functions in goroutines that belong to no testing/synctest bubble. The engines'
// sockets and channels would stop a bubble's clock for good, and could not be shared with the next.
var outsideBubble = func() chan<- func() {
	jobs := make(chan func())
	go func() {
		for job := range jobs {
			go job()
		}
	}()
	return jobs
}()

// runEngine calls one method of the shared engine. In a bubble it takes no time.
func runEngine[T any](
	serverCtx context.Context, config Config,
	method func(engine.Runner, context.Context, engine.Input) (T, error), input engine.Input,
) (result T, err error) {
	if config.Engine != nil {
		return method(config.Engine, serverCtx, input)
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer context.AfterFunc(serverCtx, cancel)()

	var finished sync.Mutex // unlike a channel, it may cross a bubble's edge
	finished.Lock()
	outsideBubble <- func() {
		defer finished.Unlock()
		pair, setupErr := engines()
		switch {
		case setupErr != nil:
			err = setupErr
		case config.Replay:
			result, err = method(pair.replaying, ctx, input)
		default:
			result, err = method(pair.direct, ctx, input)
		}
	}
	finished.Lock()
	return result, err
}
