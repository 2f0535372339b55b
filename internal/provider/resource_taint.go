package provider

import "fmt"

// taint explains how to keep an object whose creation failed halfway. name and noun are as in resourceType.
type taint struct{ name, noun string }

// advice has a placeholder, since a provider is not told a resource's address.
func (t taint) advice() string {
	return fmt.Sprintf("While the %s is marked as tainted, Terraform plans to delete it and start again. "+
		"To keep what it has deployed and resume in place, run this with the resource's address, and apply again:\n\n"+
		"  terraform untaint %s%s.NAME", t.noun, typePrefix, t.name)
}

// refusal completes the reason for which a tainted object is not replaced.
func (t taint) refusal(reason error) error {
	return fmt.Errorf("%w.\n\n%s\n\nTo replace it all the same, untaint it and apply with -replace", reason, t.advice())
}
