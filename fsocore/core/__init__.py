"""What every result is made of: errors, quantities, notes, the assessment that weighs them, and figures as text."""
