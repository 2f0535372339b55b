package main

// unobservable lists the readings of the mock that the probe does not try, with the reason.
var unobservable = []struct{ reading, reason string }{
	{"RetryAfter", "Only flooding RFS would bring a 429, and that would throttle the account's other users"},
	{"FewRequestsAllowed", "Only flooding RFS would find its rate limit"},
	{"LongSecurityTokens", "It takes an agency to assume or an IAM token, and the length may differ with each"},
	{"OrganizationsTakesTokens", "It takes an IAM token and an organization. The provider always signs with keys"},
	{"OrganizationsGlobalInEurope", "It takes an organization on the European site"},
	{"UndelegatedCallIs404", "It takes a second account, which is a delegated administrator"},
	{"UnitsPruned", "It takes a deployment to the member accounts of an organization"},
}
