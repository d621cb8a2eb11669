"""From syntax trees to terms: what the symbols of the subject mean."""
