"""What only a person does: erasing, pausing, moving and exporting."""
