package rfsmock

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

type listedOutput struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Type        string `json:"type,omitempty"`
	Value       string `json:"value,omitempty"`
	Sensitive   bool   `json:"sensitive,omitempty"`
}

func (s *Server) listStackOutputs(c *call, st *stack) (any, error) {
	readings := s.config.Readings
	var outputs []listedOutput
	afterFailure := st.failed() || st.status == rollbackComplete
	hidden := afterFailure && readings.NoOutputsAfterFailure
	if st.inProgress() || hidden {
		return page(c, "outputs", outputs)
	}
	for _, o := range st.outputs {
		listed := listedOutput{o.Name, o.Description, plainText(o.Type), string(o.Value), o.Sensitive}
		if o.Sensitive {
			listed.Type, listed.Value = masked, masked
		} else if readings.BareTypes && strings.HasPrefix(listed.Type, "[") {
			listed.Type = strings.Split(listed.Type, `"`)[1] // the first word of ["list","string"]
		}
		outputs = append(outputs, listed)
	}
	// Terraform keeps no output that is null, so those are the declared ones that are missing.
	for _, name := range st.good.declared.outputs {
		if slices.ContainsFunc(outputs, func(o listedOutput) bool { return o.Name == name }) {
			continue
		}
		switch readings.NullOutputs {
		case NullOutputWithoutValue:
			outputs = append(outputs, listedOutput{Name: name})
		case NullOutputAsText:
			outputs = append(outputs, listedOutput{Name: name, Type: "dynamic", Value: "null"})
		case NullOutputMissing:
		}
	}
	return page(c, "outputs", unordered(c, st.revision, outputs))
}

type listedResource struct {
	Type          string              `json:"logical_resource_type"`
	Name          string              `json:"logical_resource_name"`
	Key           string              `json:"index_key,omitempty"`
	PhysicalID    string              `json:"physical_resource_id,omitempty"`
	PhysicalName  string              `json:"physical_resource_name,omitempty"`
	Status        string              `json:"resource_status"`
	StatusMessage string              `json:"status_message,omitempty"`
	Attributes    []resourceAttribute `json:"resource_attributes,omitempty"`
}

type resourceAttribute struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

func (s *Server) listStackResources(c *call, st *stack) (any, error) {
	var resources []listedResource
	unlisted := maps.Clone(st.resourceEvents)
	for _, resource := range st.resources {
		resources = append(resources, s.describeResource(st, resource))
		delete(unlisted, resource.String())
	}
	for _, address := range slices.Sorted(maps.Keys(unlisted)) {
		if e := unlisted[address]; e.Type == "CREATION_FAILED" {
			resources = append(resources, listedResource{
				Type:          e.ResourceType,
				Name:          e.ResourceName,
				Key:           e.ResourceKey,
				Status:        e.Type,
				StatusMessage: e.Message,
			})
		}
	}
	return page(c, "stack_resources", unordered(c, st.revision, resources))
}

func (s *Server) describeResource(st *stack, resource engine.Resource) listedResource {
	latest := st.resourceEvents[resource.String()]
	listed := listedResource{
		Type:       resource.Type,
		Name:       resource.Name,
		Key:        plainText(resource.Key),
		PhysicalID: resource.ID,
		Status:     latest.Type,
	}
	// The resource was imported, or created before the one it replaces was deleted.
	if latest.Type == "" || latest.Type == "DELETION_COMPLETE" {
		listed.Status = "CREATION_COMPLETE"
	}
	if strings.HasSuffix(latest.Type, "_FAILED") {
		listed.StatusMessage = latest.Message
	}
	for _, attribute := range resource.Attributes {
		value := s.attributeText(attribute.Value, attribute.Sensitive)
		if attribute.Name == "name" {
			listed.PhysicalName = value
		}
		if !st.inProgress() {
			listed.Attributes = append(listed.Attributes, resourceAttribute{attribute.Name, value})
		}
	}
	return listed
}

func (s *Server) attributeText(value json.RawMessage, sensitive bool) string {
	if sensitive && !s.config.Readings.SensitiveAttributesInClear {
		return masked
	}
	return plainText(value)
}

// plainText gives a string without its quotes, and any other value as JSON.
func plainText(value json.RawMessage) string {
	var text *string
	if json.Unmarshal(value, &text) != nil || text == nil {
		return string(value)
	}
	return *text
}
