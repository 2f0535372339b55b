// Package eval works out what can be known of a template without running it: its variables, locals, counts, keys and
// arguments, across local modules. Whatever it does not know is unknown. It never guesses, and is no second Terraform.
package eval
