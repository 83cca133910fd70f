"""Fast support vector machines that prove their answer."""
