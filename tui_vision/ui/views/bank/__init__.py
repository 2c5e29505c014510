"""The edge features: every oriented kernel, stage by stage, under the dials."""
