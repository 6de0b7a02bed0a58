"""The tray app and its windows. No SQL and no engine logic: it calls `core.app.App`."""
