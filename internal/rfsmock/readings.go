package rfsmock

import "time"

// Readings chooses among the behaviours that RFS leaves undocumented. The zero value is the
// likeliest reading of each; a client has to work under all of them.
type Readings struct {
	// LateStatus keeps a stack's old status on show this long after a 202, while other writes are refused already.
	LateStatus time.Duration
	// LateStack answers 404 for a new stack, and leaves it out of lists, for this long.
	LateStack time.Duration
	// LateEvents answers 404 for the events of a new deployment id for this long.
	LateEvents time.Duration
	// LateRemoval keeps a deleted stack in lists for this long after it has begun to answer 404.
	LateRemoval time.Duration

	// NoFinalPageInfo leaves page_info out of the last or only page.
	NoFinalPageInfo bool
	// ShuffledOrder returns outputs, variables, agencies, resources and plan items in a changing order.
	ShuffledOrder bool
	// LimitsInBytes counts the length of template_body and vars_body in bytes, not characters.
	LimitsInBytes bool
	// UnlistedCodes gives each 403 whose code is not published one of its own, not that of a similar case.
	UnlistedCodes bool
	// ProtectionIs400 refuses to delete a protected stack with 400, not 403.
	ProtectionIs400 bool
	// RetryAfter adds that header to a 429.
	RetryAfter bool
	// FewRequestsAllowed throttles an account that makes more than 45 calls to RFS in 30 seconds.
	FewRequestsAllowed bool

	// LongSecurityTokens issues temporary keys with a security token of 4,096 bytes, which no signed link has room for.
	LongSecurityTokens bool
	// OrganizationsTakesTokens lets an IAM token call Organizations, and not only keys.
	OrganizationsTakesTokens bool
	// OrganizationsGlobalInEurope serves Organizations on the European site at the host without a region, not
	// at the one with it.
	OrganizationsGlobalInEurope bool

	// CommentsRefused answers RF.10011051 to a vars_body that holds a comment.
	CommentsRefused bool
	// BodyWithoutVarsRefused answers RF.10011051 to a vars_body that sets no variable.
	BodyWithoutVarsRefused bool
	// EmptyBodyValuesRefused answers RF.10011052, naming no variable, to a vars_body that sets one to "" or null.
	EmptyBodyValuesRefused bool
	// SingleLineBlocksRefused answers RF.10011168 to a template with a block that holds an argument on its one line.
	SingleLineBlocksRefused bool
	// ProviderBlockRequired fails a stack that uses huaweicloud without a provider block.
	// It also fails a set's instance that has one.
	ProviderBlockRequired bool

	// BareTypes spells a compound type as one word, "list", not as ["list","string"] or list(string).
	BareTypes bool
	// NullOutputs says how an output that is null is listed.
	NullOutputs NullOutputs
	// NoOutputsAfterFailure lists no outputs while the stack is in a failed status.
	NoOutputsAfterFailure bool
	// MaskedVars returns <sensitive> for the values of sensitive and encrypted variables.
	MaskedVars bool
	// CommentsDropped returns vars_body without the lines that are comments.
	CommentsDropped bool
	// SensitiveAttributesInClear shows sensitive attributes of resources and plan items unmasked.
	SensitiveAttributesInClear bool
	// ZippedTemplates returns a template of one file inside a zip.
	ZippedTemplates bool
	// OldVarsWhileBusy shows a deployment's variables only once it has ended.
	OldVarsWhileBusy bool
	// BothAgencyFormsShown returns the name and the URN of a stack's agency, whichever was sent.
	BothAgencyFormsShown bool
	// OtherSuccessText ends a good deployment with another text than "Apply required resource success".
	OtherSuccessText bool

	// RollbackRestoresContent shows the earlier template and variables after a rollback, not the failed ones.
	RollbackRestoresContent bool
	// RollbackHasOwnID logs the events of an automatic rollback under another deployment id.
	RollbackHasOwnID bool
	// CauseAsLog reports the cause of a failure in a LOG event, not an ERROR.
	CauseAsLog bool
	// FailedStatusSticks refuses a second delete in DELETION_FAILED and a deployment in ROLLBACK_FAILED.
	FailedStatusSticks bool

	// UnchangedSettingsRefused answers RF.10011084 to an update that repeats the current values.
	UnchangedSettingsRefused bool
	// EmptySettingsIgnored lets "" and [] in an update leave the description and agencies as they are.
	EmptySettingsIgnored bool
	// MissingVarRefused answers 400 to a missing required variable, instead of failing the run.
	MissingVarRefused bool
	// UndeclaredVarFails fails a deployment that is given a variable its template does not declare.
	UndeclaredVarFails bool
	// EmptyVarRefused answers RF.10011052 to an empty var_value.
	EmptyVarRefused bool

	// EmptyPlanRefused refuses to apply a plan that changes no resource.
	EmptyPlanRefused bool
	// UpdateExpiresPlans makes a change of settings expire the stack's plans.
	UpdateExpiresPlans bool
	// UnchangedAttributesListed gives a plan item all its attributes, not just those that change.
	UnchangedAttributesListed bool
	// ReplacementCountsAsUpdate counts a replacement in a plan's summary as one update, not an add and a delete.
	ReplacementCountsAsUpdate bool
	// EarlyPricesEmpty answers 200 without items, not 403, for the prices of a plan that is not AVAILABLE.
	EarlyPricesEmpty bool

	// LateIdle keeps a stack set busy this long after its operation has ended.
	LateIdle time.Duration
	// BusySetIs409 refuses a call on a busy stack set with 409, not 403.
	BusySetIs409 bool
	// UndelegatedCallIs404 answers 404, not 403, to a delegated administrator who leaves out call_identity.
	UndelegatedCallIs404 bool
	// SetUpdateAnswers200 answers UpdateStackSet with 200, not 204.
	SetUpdateAnswers200 bool
	// DeletingGoneSetSucceeds answers 204, not 404, to the deletion of a stack set that does not exist.
	DeletingGoneSetSucceeds bool
	// OldAgencyShown keeps a set's agency name when it is given a URN, and the reverse.
	OldAgencyShown bool
	// StrayPlacesSkipped skips the creation of an instance that exists, and changes to one that does not,
	// instead of refusing.
	StrayPlacesSkipped bool
	// ExcessConcurrencyRefused refuses a concurrency of more than the tolerance plus one, instead of lowering it.
	ExcessConcurrencyRefused bool
	// ToleratedFailureFails ends an operation as failed if any instance failed, even within the tolerance.
	ToleratedFailureFails bool
	// FailedCreationUnlisted leaves no instance behind where its creation failed or was cancelled.
	FailedCreationUnlisted bool
	// DeploymentListedAsInstances lists DeployStackSet under the action DEPLOY_STACK_INSTANCES.
	DeploymentListedAsInstances bool
	// UnitsPruned makes a set forget an organizational unit when its last instance there is deleted.
	UnitsPruned bool
	// PlainInstanceAddress takes the slash in an instance's address unescaped, not as %2F.
	PlainInstanceAddress bool
	// InstanceAddressEscapedTwice takes that slash as %252F, unless PlainInstanceAddress is set.
	InstanceAddressEscapedTwice bool
	// SetsShareCodes refuses calls on stack sets with the codes of stacks, RF.1001xxxx, not with RF.1003xxxx.
	SetsShareCodes bool
	// OverridesReformatted returns an instance's overrides in other text, as vars_uri_content.
	OverridesReformatted bool

	// OtherLibraryStatuses refuses a taken hook or module version with 400, not 409; the deletion of a template's
	// last version with 403, not 400; and a default version that does not exist with 404, not 400.
	OtherLibraryStatuses bool
	// LibraryParsesTemplates refuses a library template whose syntax is wrong.
	LibraryParsesTemplates bool
	// VersionSuffixesRefused refuses the pre-release and build parts of a semantic version.
	VersionSuffixesRefused bool
	// ModulesOldestFirst reverses the lists of modules and of their versions.
	ModulesOldestFirst bool
	// HookDefaultsShown gives a hook that has no configuration the default one, instead of leaving it out.
	HookDefaultsShown bool
	// PartialConfigurationResets gives the fields that a hook's new configuration leaves out their defaults.
	PartialConfigurationResets bool
	// EmptyProviderRefused refuses a private provider that has no first version.
	EmptyProviderRefused bool
	// DescriptionsStick keeps the descriptions of hooks and providers from being emptied, like those of modules.
	DescriptionsStick bool
	// EmptyDescriptionRefused answers 400 where a description cannot be emptied, instead of ignoring the request.
	EmptyDescriptionRefused bool
}

// NullOutputs is a way to list an output whose value is null.
type NullOutputs int

// The ways to list a null output.
const (
	NullOutputMissing NullOutputs = iota
	NullOutputWithoutValue
	NullOutputAsText
)

// OtherReadings switches every reading that leaves a client some way to do any job. That excludes those under which it
// can only report that some input or credential is refused, FailedCreationUnlisted, under which it cannot report the
// cause, and FewRequestsAllowed, which would slow everything down. It also leaves out the readings that would hide
// others: CommentsDropped, CommentsRefused and InstanceAddressEscapedTwice.
func OtherReadings() Readings {
	return Readings{
		LateStatus:                  300 * time.Millisecond,
		LateStack:                   100 * time.Millisecond,
		LateEvents:                  200 * time.Millisecond,
		LateRemoval:                 200 * time.Millisecond,
		NoFinalPageInfo:             true,
		ShuffledOrder:               true,
		LimitsInBytes:               true,
		UnlistedCodes:               true,
		ProtectionIs400:             true,
		RetryAfter:                  true,
		OrganizationsTakesTokens:    true,
		BodyWithoutVarsRefused:      true,
		BothAgencyFormsShown:        true,
		OtherSuccessText:            true,
		SetsShareCodes:              true,
		BareTypes:                   true,
		NullOutputs:                 NullOutputWithoutValue,
		NoOutputsAfterFailure:       true,
		MaskedVars:                  true,
		SensitiveAttributesInClear:  true,
		ZippedTemplates:             true,
		OldVarsWhileBusy:            true,
		RollbackRestoresContent:     true,
		RollbackHasOwnID:            true,
		CauseAsLog:                  true,
		UnchangedSettingsRefused:    true,
		MissingVarRefused:           true,
		UndeclaredVarFails:          true,
		EmptyVarRefused:             true,
		EmptyPlanRefused:            true,
		UpdateExpiresPlans:          true,
		UnchangedAttributesListed:   true,
		ReplacementCountsAsUpdate:   true,
		BusySetIs409:                true,
		UndelegatedCallIs404:        true,
		SetUpdateAnswers200:         true,
		DeletingGoneSetSucceeds:     true,
		OldAgencyShown:              true,
		StrayPlacesSkipped:          true,
		ExcessConcurrencyRefused:    true,
		ToleratedFailureFails:       true,
		DeploymentListedAsInstances: true,
		UnitsPruned:                 true,
		PlainInstanceAddress:        true,
		OverridesReformatted:        true,
		LateIdle:                    200 * time.Millisecond,
		EarlyPricesEmpty:            true,
		OtherLibraryStatuses:        true,
		LibraryParsesTemplates:      true,
		VersionSuffixesRefused:      true,
		ModulesOldestFirst:          true,
		HookDefaultsShown:           true,
		PartialConfigurationResets:  true,
		EmptyProviderRefused:        true,
		EmptyDescriptionRefused:     true,
	}
}
