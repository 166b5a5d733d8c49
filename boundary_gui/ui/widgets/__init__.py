"""Controls, plots, painting and prompts that know nothing of the open document."""
