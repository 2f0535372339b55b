package main

import (
	"bufio"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

// startMock times rfsmock until it has printed its environment, by when it is listening.
func startMock(b *bench) ([]line, error) {
	cmd := b.command(b.mockProgram)
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	_, err = bufio.NewReader(stdout).ReadString('\n')
	peak := peakMemoryOf(strconv.Itoa(cmd.Process.Pid), filepath.Base(cmd.Path))
	started := sample{wall: time.Since(start), peakMemory: peak}
	err = errors.Join(err, cmd.Process.Signal(os.Interrupt), cmd.Wait())
	const work = "Start `rfsmock`"
	return []line{single(work, started, wallTime, noTarget), single(work, started, peakMemory, noTarget)}, err
}
