"""What every result is made of: notes, the assessment that weighs them, and figures as text."""
