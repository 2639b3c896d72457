"""The one exception that a user is meant to read."""


class UserError(ValueError):
    """Something the user can mend. The message names the cause and the remedy."""
