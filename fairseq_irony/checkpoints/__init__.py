"""Reading a checkpoint safely, building its model, and writing one to share."""
