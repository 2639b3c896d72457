"""Results in plain sentences. Each threshold that a sentence rests on is named once."""
