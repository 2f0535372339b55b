//go:build unix

package main

import (
	"os"
	"os/signal"
	"syscall"
	"testing"
	"time"
)

func TestClosingTheTerminalStopsTheRunButNotTheCleanUp(t *testing.T) {
	if signal.Ignored(syscall.SIGHUP) {
		t.Skip("SIGHUP is ignored, as under nohup")
	}
	t.Cleanup(func() { signal.Reset(syscall.SIGHUP) })
	ctx := untilSignal()

	// A SIGHUP that is not caught ends the test's process.
	for range 2 {
		if err := syscall.Kill(os.Getpid(), syscall.SIGHUP); err != nil {
			t.Fatal(err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Minute):
			t.Fatal("the run goes on after SIGHUP")
		}
		time.Sleep(50 * time.Millisecond) // for the signal to arrive, and the first handler to be removed
	}
}
