package io.sparkflame.session;

import io.sparkflame.core.Settings;
import io.sparkflame.model.Coverage;

/** Where a recording's samples come from: the plugin, or samplers attached for the purpose. */
public interface Feed {
  Settings settings();

  /** From now on, offers the tap whatever arrives. */
  void add(Tap tap) throws Exception;

  /** Brings in the tap's remaining data, removes it, and says how far each executor got. */
  Coverage complete(Tap tap) throws Exception;
}
