package io.sparkflame.blocks;

import io.sparkflame.config.Settings;
import io.sparkflame.model.Coverage;

/** Where a recording's samples come from: the plugin, or samplers attached for the purpose. */
public interface Samplers {
  Settings settings();

  /** From now on, offers the block whatever arrives. */
  void add(BlockRecorder block) throws Exception;

  /** Brings in the block's remaining data, removes it, and says how far each executor got. */
  Coverage complete(BlockRecorder block) throws Exception;
}
