package rfsmock

// A project has no private hooks or modules until the mock serves the calls that create them.

func (*project) hooks() []hook { return nil }

func (*project) moduleFiles(string) (map[string][]byte, bool) { return nil, false }
