"""The forms that an audit is read in. `outline` says what a report holds; the others say how that looks."""
