package rfsmock

import (
	"encoding/json"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

const notYetKnown = "(will be generated after apply)"

type planItem struct {
	Type       string          `json:"resource_type"`
	Name       string          `json:"resource_name"`
	Index      string          `json:"index,omitempty"`
	Action     string          `json:"action"`
	Reason     string          `json:"action_reason,omitempty"`
	Provider   string          `json:"provider_name"`
	Mode       string          `json:"mode"`
	Drifted    bool            `json:"drifted,omitempty"`
	Imported   bool            `json:"imported,omitempty"`
	ID         string          `json:"resource_id,omitempty"`
	Attributes []attributeDiff `json:"attributes,omitempty"`
}

type attributeDiff struct {
	Name     string  `json:"name"`
	Previous *string `json:"previous_value,omitempty"`
	Target   *string `json:"target_value,omitempty"`
}

// planItems lists a drifted resource twice: recorded against real, and real against wanted.
func (s *Server) planItems(p *plan) []planItem {
	var items []planItem
	drifted := map[string]bool{}
	for _, change := range p.result.Drift {
		item := s.planItem(change)
		item.Drifted = true
		drifted[change.String()] = true
		items = append(items, item)
	}
	for _, change := range p.result.Changes {
		if !change.Actions.NoOp() || change.Importing || drifted[change.String()] {
			items = append(items, s.planItem(change))
		}
	}
	return items
}

func (s *Server) planItem(change engine.Change) planItem {
	item := planItem{
		Type: change.Type, Name: change.Name, Index: plainText(change.Key), Action: actionName(change.Actions),
		Reason: change.Reason, Provider: change.Provider, Mode: "RESOURCE", Imported: change.Importing, ID: change.ID,
	}
	if change.Data {
		item.Mode = "DATA"
	}
	text := func(value json.RawMessage, sensitive bool) *string {
		if value == nil {
			return nil
		}
		return new(s.attributeText(value, sensitive))
	}
	for _, a := range change.Attributes {
		if !a.Changed() && !s.config.Readings.UnchangedAttributesListed {
			continue
		}
		diff := attributeDiff{a.Name, text(a.Before, a.BeforeSensitive), text(a.After, a.AfterSensitive)}
		if a.Unknown {
			diff.Target = new(notYetKnown)
		}
		item.Attributes = append(item.Attributes, diff)
	}
	return item
}

func actionName(actions tfjson.Actions) string {
	switch {
	case actions.NoOp(), actions.Read():
		return "NO_OPERATION"
	case actions.Create():
		return "ADD"
	case actions.DestroyBeforeCreate():
		return "DELETE_THEN_ADD"
	case actions.CreateBeforeDestroy():
		return "ADD_THEN_DELETE"
	}
	return strings.ToUpper(string(actions[0])) // UPDATE, DELETE, and whatever a newer CLI adds
}

type planSummary struct {
	Add    int `json:"resource_add,omitempty"`
	Update int `json:"resource_update,omitempty"`
	Delete int `json:"resource_delete,omitempty"`
	Import int `json:"resource_import,omitempty"`
}

func (s *Server) summarize(p *plan) planSummary {
	var summary planSummary
	for _, change := range p.result.Changes {
		switch actions := change.Actions; {
		case actions.Update(), actions.Replace() && s.config.Readings.ReplacementCountsAsUpdate:
			summary.Update++
		case actions.Replace():
			summary.Add++
			summary.Delete++
		case actions.Create():
			summary.Add++
		case actions.Delete():
			summary.Delete++
		}
		if change.Importing {
			summary.Import++
		}
	}
	return summary
}
