"""A PyTorch job whose data set leaks in a DataLoader's worker."""
import torch


class Images(torch.utils.data.Dataset):
    cache = []

    def __len__(self):
        return 100000

    def __getitem__(self, index):
        self.cache.append(torch.ones(4 << 20))  # LEAK
        return index


for batch in torch.utils.data.DataLoader(Images(), batch_size=1000, num_workers=1):
    pass
