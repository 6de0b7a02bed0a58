"""Where the frozen `subconscious` starts."""

from subconscious.models.child import serve_if_asked

serve_if_asked()

from subconscious.core.cli.entry import main  # noqa: E402

main()
