package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// watchMemory follows the children of a process, which for Terraform are its providers. stop returns the most bytes
// that any one of them held. The figure in a wait's resource usage would include Terraform itself.
func watchMemory(parent int) (stop func() int64) {
	done, result := make(chan struct{}), make(chan int64)
	go func() {
		var peak int64
		for tick := time.Tick(3 * time.Millisecond); ; {
			select {
			case <-done:
				result <- peak
				return
			case <-tick:
				for _, child := range childrenOf(parent) {
					peak = max(peak, peakMemoryOf(child, "terraform-provi"))
				}
			}
		}
	}()
	return func() int64 {
		close(done)
		return <-result
	}
}

func childrenOf(parent int) (children []string) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", parent))
	for _, list := range lists {
		ids, _ := os.ReadFile(list) // The thread may have ended.
		children = append(children, strings.Fields(string(ids))...)
	}
	return children
}

var statusPattern = regexp.MustCompile(`(?s)^Name:\t([^\n]*).*\nVmHWM:\s*(\d+) kB`)

// peakMemoryOf is 0 on systems other than Linux, and for a process that has ended or has another name, of which Linux
// keeps 15 bytes. Until it has started its program, a child has its parent's name and memory.
func peakMemoryOf(pid, name string) int64 {
	status, _ := os.ReadFile("/proc/" + pid + "/status")
	fields := statusPattern.FindSubmatch(status)
	if fields == nil || string(fields[1]) != name {
		return 0
	}
	kibibytes, _ := strconv.ParseInt(string(fields[2]), 10, 64)
	return kibibytes << 10
}
