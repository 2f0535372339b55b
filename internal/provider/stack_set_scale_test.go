package provider_test

import (
	"fmt"
	"testing"
)

func (s *setStory) spread(accounts int) {
	s.set(fmt.Sprintf(selfManaged+`
		vars                  = { cidr = "10.0.0.0/16" }
		operation_preferences = {
			region_concurrency_type      = "PARALLEL"
			failure_tolerance_percentage = 100
			max_concurrent_percentage    = 100
		}
		targets = { all = {
		  domain_ids = slice(local.id, 1, 1 + %d)
		  regions = [
		    "cn-north-1", "cn-north-4", "cn-north-9", "cn-east-2", "cn-east-3",
		    "cn-east-4", "cn-east-5", "cn-south-1", "cn-southwest-2", "ap-southeast-1",
		  ]
		} }`, accounts))
}

func TestStackSetOfAThousandInstances(t *testing.T) {
	t.Parallel()
	s := newSetStory(t)
	s.spread(100)
	s.Apply()
	s.sent("CreateStackInstance")

	s.ExpectNoChanges()
	if requests := s.mock.Requests(); len(requests) > 10 {
		t.Errorf("a plan without changes made %d requests", len(requests))
	}

	s.spread(101)
	s.Apply()
	s.sent("CreateStackInstance")
	if instances := len(s.mock.StackInstances("baseline")); instances != 1010 {
		t.Errorf("there are %d instances", instances)
	}
}
