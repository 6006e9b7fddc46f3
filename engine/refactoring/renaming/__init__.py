"""Plans a skill's new name: which skills and folders change, where the name is written, and what each place means."""
