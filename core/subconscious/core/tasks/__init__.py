"""The tick: tasks, their situation reports, escalation, and the gate that every write passes."""
