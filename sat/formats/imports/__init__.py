"""Reading other tools' words and captions."""
